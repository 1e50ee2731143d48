from django.db import connection
from django.db.migrations.executor import MigrationExecutor

from disco.items.models import Item, Suggestion
from disco.items.services.comments import suggest
from tests.specs.drafting import Draft


def migrate_to(name):
    connection.check_constraints()
    return MigrationExecutor(connection).migrate([("specs", name)]).apps.get_model("specs", "Task").objects


def test_the_flag_becomes_the_state_in_tasks_and_in_suggestions(feature, team):
    draft = Draft(feature)
    claimed, other = (draft.add("task", text=text) for text in ("Claimed", "Other"))
    suggest(team.qa, Item.objects.get(pk=other.id), base=1, values={"text": "Reworded"})
    Suggestion.objects.update(values={"text": "Reworded", "claimed_done": True})
    migrate_to("0002_later_requirements").filter(pk=claimed.id).update(claimed_done=True)

    tasks = migrate_to("0003_task_state")
    assert dict(tasks.values_list("pk", "state")) == {claimed.id: "done", other.id: "to_do"}
    assert Suggestion.objects.get().values == {"text": "Reworded", "state": "done"}
