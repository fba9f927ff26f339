"""GitHub never repeats a webhook that failed unless it is asked to. Its own log is all the state that this needs."""

import time
from collections.abc import Iterable
from itertools import islice, takewhile
from typing import Any

from forgehand.forges.github.addresses import PAGE
from forgehand.forges.http import Http
from forgehand.forges.times import seconds

_WINDOW_SECONDS = 3600
_MOST_READ = 5 * PAGE
_MOST_SENT = 10
_MOST_TRIES = 4
_FIRST_PAUSE_SECONDS = 30


def redeliver(app: Http) -> int:
    now = time.time()
    log = islice(app.items("/app/hook/deliveries", per_page=PAGE), _MOST_READ)
    ids = due(takewhile(lambda each: now - seconds(each["delivered_at"]) < _WINDOW_SECONDS, log), now)[:_MOST_SENT]
    for each in ids:
        app.send("POST", f"/app/hook/deliveries/{each}/attempts")
    return len(ids)


def due(log: Iterable[Any], now: float) -> list[int]:
    """Of a log with the newest first, the deliveries to send again, with the oldest first."""
    tries: dict[str, list[Any]] = {}
    for each in log:
        tries.setdefault(each["guid"], []).append(each)
    return [each[0]["id"] for each in reversed(tries.values()) if _is_due(each, now)]


def _is_due(tries: list[Any], now: float) -> bool:
    """Once the first try has left the log the tries cannot be counted, so there are no more."""
    if tries[-1]["redelivery"] or len(tries) >= _MOST_TRIES or not all(_may_pass(each) for each in tries):
        return False
    return bool(now - seconds(tries[0]["delivered_at"]) >= _FIRST_PAUSE_SECONDS * 6 ** (len(tries) - 1))


def _may_pass(delivery: Any) -> bool:
    """A refused signature counts, as the secret may have been on its way."""
    return delivery["status_code"] in (0, 401, 408, 429) or delivery["status_code"] >= 500
