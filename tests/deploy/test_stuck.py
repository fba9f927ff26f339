import time
from types import SimpleNamespace

import pytest

from forgehand.config.limits import Limits
from forgehand.sweeping.stuck import is_stuck

HOUR = 3600


@pytest.mark.parametrize(
    ("status", "silent_hours", "more", "stuck"),
    [
        ("working", 1.4, {}, False),
        ("working", 1.6, {}, True),
        ("queued", 1.6, {}, True),
        ("working", 1.6, {"limits": Limits(turn_seconds=2 * HOUR)}, False),
        ("working", 9, {"held": True}, False),
        ("waiting", 900, {}, False),
        ("cancelled", 0.4, {}, False),
        ("cancelled", 0.6, {}, True),
    ],
)
def test_a_run_is_stuck_when_silent_for_longer_than_a_turn_or_never_cleaned_up(status, silent_hours, more, stuck):
    last = time.time() - silent_hours * HOUR
    timeline = SimpleNamespace(last=lambda _: 7, after=lambda _, seq: [SimpleNamespace(at=last)] * (7 - seq))
    run = {"id": "run", "step": "plan", "status": status, "started_at": 0, "held": False, "limits": Limits()}
    run["ended_at"] = last if status == "cancelled" else None
    assert is_stuck(SimpleNamespace(timeline=timeline), SimpleNamespace(**run | more), time.time()) is stuck
