"""An invented repository, and a spec that cites it."""

import zipfile
from io import BytesIO

from specs.grounding.snapshots import add_snapshot
from specs.grounding.tokens import seal

ROSTER = """class Roster:
    def book(self, member):
        self.booked.append(member)

    def release(self, member):
        self.booked.remove(member)
"""
FILES = {
    "booking/roster.py": ROSTER,
    "booking/messages.py": "def send(text):\n    print(text)\n",
    "booking/card.html": "<button>Book</button>\n",
}
NEW_RELEASE = {"booking/roster.py": ROSTER.replace("remove", "discard")}


def snapshot(team, commit="a1", changes=None, name="booking"):
    """`changes` replaces files; None for a file removes it."""
    files = {path: text for path, text in (FILES | (changes or {})).items() if text is not None}
    return add_snapshot(team.engineer, team.workspace, name, files, commit=commit)


def fetched_repository(team, url="https://git.studio.example/booking.git"):
    """As if it had come from that address, with a token."""
    repository = snapshot(team).repository
    repository.url, repository.sealed_token = url, seal("an invented token", url)
    repository.save()
    return repository


def zipped(files, comment=b"", method=zipfile.ZIP_DEFLATED):
    content = BytesIO()
    with zipfile.ZipFile(content, "w", method) as archive:
        archive.comment = comment
        for name, text in files.items():
            archive.writestr(name, text)
    return content.getvalue()
