from dataclasses import asdict

from django.db import connection, transaction

from tests import memory
from tests.memory import remembered


def test_a_step_is_recalled_only_for_the_same_rows_and_arguments(feature, monkeypatch):
    monkeypatch.setattr(memory, "LASTS_SECONDS", float("inf"))
    done = []
    # A first write makes the helpers read what they then keep, such as roles.
    feature.add("term", title="Class")

    @remembered
    def retell(feature, text):
        done.append(text)
        feature.add("fact", text=text)
        return feature, feature.edit(feature.root, text=text)

    def outcome(text):
        with transaction.atomic():
            returned, root = retell(feature, text)
            assert returned is feature
            found = *map(asdict, (root, feature.root, feature["FACT-1"])), len(connection.run_on_commit)
            transaction.set_rollback(True)
        return found

    assert outcome("First") == outcome("First") != outcome("Second")
    assert done == ["First", "Second"]
    feature.add("term", title="Seat")
    outcome("First")
    assert done == ["First", "Second", "First"]
