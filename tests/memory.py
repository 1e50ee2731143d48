"""Set-up that many tests share is done once through the real write path, and its rows are then put back.

    @pytest.fixture
    @remembered
    def signed(feature):
        return feature.sign_through("G2").add("spec", title="Join")

A step is recalled only for the same rows, arguments and signing key. Whatever else it depends on, such as a
patch or a scripted reply, must be the same each time. Never remember the act that a test is about.
"""

import pickle
import time
from collections import defaultdict
from copy import deepcopy
from dataclasses import dataclass
from functools import cache, wraps
from pathlib import Path
from weakref import WeakSet

from django.conf import settings
from django.db import connection
from django.utils import timezone

# No row is much older than it would be on a slow machine, which keeps rules about time out of play.
LASTS_SECONDS = 30

_prepared_on = WeakSet()


@dataclass(frozen=True)
class Memory:
    made_at: float
    # The SQL that leads from the rows before the step to those after it.
    replay: str
    on_commit: list
    helpers: list
    # The step's result, and the attributes that it left each helper with.
    outcome: tuple

    @property
    def is_fresh(self):
        return time.monotonic() - self.made_at < LASTS_SECONDS


def remembered(step):
    memories = {}

    @wraps(step)
    def recall_or_do(*arguments, **options):
        if _really_commits() or _has_moved_the_clock():
            return step(*arguments, **options)
        before, helpers = _rows(), _helpers_among([*arguments, *options.values()])
        key = (frozenset(before), pickle.dumps((arguments, options)), _signing_key())
        for outdated in [key for key, memory in memories.items() if not memory.is_fresh]:
            del memories[outdated]
        if key in memories:
            return _recall(memories[key], helpers)
        waiting = len(connection.run_on_commit)
        result = step(*arguments, **options)
        on_commit = [callback for _, callback, _ in connection.run_on_commit[waiting:]]
        outcome = _copy((result, [vars(helper) for helper in helpers]), helpers, helpers)
        memories[key] = Memory(time.monotonic(), _replay(before, _rows()), on_commit, helpers, outcome)
        return result

    return recall_or_do


def _really_commits():
    return not any(block._from_testcase for block in connection.atomic_blocks)


def _has_moved_the_clock():
    return abs(timezone.now().timestamp() - time.time()) > 1


def _recall(memory, helpers):
    with connection.cursor() as cursor:
        cursor.execute(memory.replay)
    for callback in memory.on_commit:
        connection.on_commit(callback)
    result, attributes = _copy(memory.outcome, memory.helpers, helpers)
    for helper, its_own in zip(helpers, attributes, strict=True):
        vars(helper).update(its_own)
    return result


def _helpers_among(values):
    """Objects such as a `Feature` and its `Team`, which the test goes on using."""
    found = [value for value in values if type(value).__module__.startswith("tests.")]
    return [each for helper in found for each in (helper, *_helpers_among(vars(helper).values()))]


def _copy(value, helpers, stand_ins):
    return deepcopy(value, {id(old): new for old, new in zip(helpers, stand_ins, strict=True)})


def _signing_key():
    path = Path(settings.DISCO_SIGNING_KEY_FILE)
    return path.is_file() and path.read_bytes()


@cache
def _tables():
    """Each with the columns that can be written."""
    with connection.cursor() as cursor:
        cursor.execute(
            """SELECT relname, string_agg(quote_ident(attname), ', ')
            FROM pg_class JOIN pg_attribute ON attrelid = pg_class.oid
            WHERE relnamespace = 'public'::regnamespace AND relname <> ALL(%s) AND relkind = 'r'
                AND attnum > 0 AND NOT attisdropped AND attgenerated = ''
            GROUP BY relname""",
            [["auth_permission", "django_content_type", "django_migrations"]],
        )
        return dict(cursor.fetchall())


def _rows():
    """Every row as text, with the name of its table."""
    with connection.cursor() as cursor:
        # Planning the query takes longer than running it.
        if connection.connection not in _prepared_on:
            each = (f"SELECT '{table}', each::text FROM {table} each" for table in _tables())
            cursor.execute(f"PREPARE every_row AS {' UNION ALL '.join(each)}")
            _prepared_on.add(connection.connection)
        cursor.execute("EXECUTE every_row")
        return cursor.fetchall()


def _replay(before, after):
    compose, statements = connection.ops.compose_sql, []
    for table, rows in _only_in(before, after).items():
        statements.append(compose(f"DELETE FROM {table} each WHERE each::text = ANY(%s)", [rows]))
    for table, rows in _only_in(after, before).items():
        columns = _tables()[table]
        source = f"SELECT {columns} FROM unnest(%s::{table}[])"
        statements.append(compose(f"INSERT INTO {table} ({columns}) {source}", [rows]))
    # Without triggers and foreign keys, which these rows have passed once.
    return ";".join(["SET session_replication_role = replica", *statements, "RESET session_replication_role"])


def _only_in(rows, others):
    others, by_table = set(others), defaultdict(list)
    for table, row in rows:
        if (table, row) not in others:
            by_table[table].append(row)
    return by_table
