"""People who each make one request at a steady beat, and a colleague who asks for PDFs, agents and signs."""

import http.client
import json
import random
import threading
import time
from dataclasses import dataclass, field
from itertools import count, cycle
from urllib.parse import urlencode, urlsplit

CSRF = "c" * 32
# Of each twenty requests: 70% polls and fragments, 20% saves, 10% pages.
MIX = (
    ["poll"] * 9
    + ["bell"] * 2
    + ["row", "editor", "details"]
    + ["edit", "edit", "add", "comment"]
    + ["page"] * 2
)
GROUPS = {"edit": "saves", "add": "saves", "comment": "saves", "page": "pages"}
NO_ANSWER = 0


@dataclass
class Sample:
    group: str
    path: str
    status: int
    # From when the request was due, so that one slow answer also counts against those it held up.
    seconds: float
    at: float


@dataclass
class Save:
    act: str
    path: str
    item: int
    words: str
    is_acknowledged: bool = False


@dataclass
class Record:
    samples: list = field(default_factory=list)
    saves: list = field(default_factory=list)
    signed: list = field(default_factory=list)
    # The status of each of the colleague's requests.
    chores: list = field(default_factory=list)
    # Downloaded a round after they were asked for.
    pdfs: int = 0

    @property
    def failed(self):
        return [sample for sample in self.samples if sample.status not in (200, 204)]


class Browser:
    def __init__(self, url, session, tls):
        self.address, self.tls, self.connection = urlsplit(url), tls, None
        self.headers = {
            "Cookie": f"sessionid={session}; csrftoken={CSRF}",
            "X-CSRFToken": CSRF,
            "Origin": url,
        }

    def send(self, path, form=None, *, is_page=False, key=None):
        """The status, the headers and the body."""
        headers = self.headers | ({} if is_page else {"HX-Request": "true"})
        if form is not None:
            headers["Content-Type"] = "application/x-www-form-urlencoded"
        if key:
            headers["Idempotency-Key"] = key
        try:
            self.connection = self.connection or self._connect()
            self.connection.request(
                "GET" if form is None else "POST", path, form and urlencode(form), headers
            )
            response = self.connection.getresponse()
            return response.status, response.headers, response.read()
        except (OSError, http.client.HTTPException):
            self.close()
            return NO_ANSWER, {}, b""

    def close(self):
        if self.connection:
            self.connection.close()
        self.connection = None

    def _connect(self):
        if self.tls:
            return http.client.HTTPSConnection(self.address.netloc, timeout=60, context=self.tls)
        return http.client.HTTPConnection(self.address.netloc, timeout=60)


class Person:
    def __init__(self, number, plan, browser, record):
        self.number, self.plan, self.browser, self.record = number, plan, browser, record
        self.chance = random.Random(number)
        self.heard, self.unsaved, self.saves = {}, None, count(1)

    def work(self, beat, stopped):
        due = time.monotonic() + self.chance.uniform(0, beat)
        for act in cycle(self.chance.sample(MIX, len(MIX))):
            if stopped.wait(max(due - time.monotonic(), 0)):
                break
            # Someone whose save got no answer presses Save again.
            act = self.unsaved.act if self.unsaved else act
            path, status = self._save(act) if GROUPS.get(act) == "saves" else self._read(act)
            now = time.monotonic()
            self.record.samples.append(
                Sample(GROUPS.get(act, "polls and fragments"), path, status, now - due, now)
            )
            due += beat
        self.browser.close()

    def _read(self, act):
        item, space = self.chance.choice(self.plan["items"]), self.plan["id"]
        seen = {"seen": self.heard.get("version", ""), "company": self.heard.get("company", "")}
        path = {
            "poll": f"/spaces/{space}/version/?{urlencode({'tab': f'tab{self.number}', **seen})}",
            "bell": "/inbox/unread/",
            "row": f"/items/{item}/row/",
            "editor": f"/items/{item}/edit/",
            "details": f"/items/{item}/details/",
            "page": self.chance.choice(self.plan["pages"]),
        }[act]
        status, _, body = self.browser.send(path, is_page=act == "page")
        if act == "poll" and status == 200:
            self.heard = json.loads(body)
        return path, status

    def _save(self, act):
        save = self.unsaved or self._next_save(act)
        form = {"title" if act == "add" else "text": save.words, "status": "open"}
        status, headers, body = self.browser.send(save.path, form, key=save.words)
        # A form that is shown again with an error is a 200 too.
        assert status != 200 or "HX-Trigger-After-Swap" in headers, " ".join(body.decode().split())
        save.is_acknowledged = status in (200, 204)
        self.unsaved = None if save.is_acknowledged else save
        return save.path, status

    def _next_save(self, act):
        item = self.chance.choice(self.plan["own" if act == "edit" else "items"])
        path = {
            "edit": f"/items/{item}/edit/?only=text",
            "add": f"/spaces/{self.plan['id']}/add/question/",
            "comment": f"/items/{item}/comments/",
        }[act]
        save = Save(act, path, item, f"Save {next(self.saves)} of person {self.number} keeps a seat free.")
        self.record.saves.append(save)
        return save


def keep_workers_busy(plan, browser, record, beat, stopped):
    """In each round a PDF, an agent's run and a signature."""
    requests = list(plan["requests"])
    for feature, document in zip(cycle(plan["features"]), cycle(["srs.pdf", "brd.pdf", "brd.pdf"])):
        record.chores.append(browser.send(f"{feature['url']}documents/{document}", {"signed": ""})[0])
        record.chores.append(browser.send(f"/spaces/{feature['id']}/agents/summary/", {"instruction": ""})[0])
        if requests:
            verdict = {"verdict": "approve", "rationale": "It is worth doing."}
            record.chores.append(browser.send(request := requests.pop(), verdict, is_page=True)[0])
            if record.chores[-1] == 302:
                record.signed.append(request)
        if stopped.wait(beat):
            break
        record.pdfs += browser.send(f"{feature['url']}documents/{document}", is_page=True)[2].startswith(
            b"%PDF"
        )
    browser.close()


class Crowd:
    """`with Crowd(…) as record:` works for as long as the block lasts."""

    def __init__(self, url, plan, *, beat, chore_beat, tls=None):
        self.record, self.stopped, self.errors = Record(), threading.Event(), []
        people = [
            Person(number, own, Browser(url, own["session"], tls), self.record)
            for number, own in enumerate(plan["people"])
        ]
        tasks = [(person.work, beat) for person in people]
        tasks.append((keep_workers_busy, plan, Browser(url, plan["founder"], tls), self.record, chore_beat))
        self.threads = [threading.Thread(target=self._run, args=task) for task in tasks]

    def _run(self, work, *arguments):
        try:
            work(*arguments, self.stopped)
        except Exception as error:
            self.errors.append(error)

    def __enter__(self):
        for thread in self.threads:
            thread.start()
        return self.record

    def __exit__(self, *exception):
        self.stopped.set()
        for thread in self.threads:
            thread.join()
        if self.errors:
            raise self.errors[0]
