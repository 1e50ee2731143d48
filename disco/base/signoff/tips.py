"""Each log's signed tip, kept outside the database. It may lag behind the log, but must never lead."""

import fcntl
import json
from pathlib import Path

from django.conf import settings

from disco.base.signoff.chain import Json, is_tip
from disco.base.signoff.keystore import write_atomically


def _path(log: str) -> Path:
    return settings.DISCO_TIPS_DIR / f"{log}.json"


def read_tip(log: str) -> Json | None:
    """None if there is no tip yet, and empty if its file is damaged."""
    try:
        tip = json.loads(_path(log).read_bytes())
    except FileNotFoundError:
        return None
    except ValueError:
        return {}
    return tip if is_tip(tip) else {}


def write_tip(tip: Json) -> None:
    settings.DISCO_TIPS_DIR.mkdir(parents=True, exist_ok=True)
    with (settings.DISCO_TIPS_DIR / "lock").open("a") as lock:
        # Two commits can reach this point in either order.
        fcntl.flock(lock, fcntl.LOCK_EX)
        known = read_tip(tip["log"])
        if known is None or (known and known["number"] < tip["number"]):
            write_atomically(_path(tip["log"]), json.dumps(tip, indent=2).encode(), mode=0o600)
