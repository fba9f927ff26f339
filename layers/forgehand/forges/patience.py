"""Keeps one forge that hangs from using up the time of work that concerns many."""

from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

# More than one, or a single slow request would keep a healthy forge from ever being swept.
_MOST_TIMEOUTS = 2
_timeouts: ContextVar[Counter[str] | None] = ContextVar("timeouts", default=None)


@contextmanager
def limited_patience() -> Iterator[None]:
    """Within, a request that times out is not repeated, and a host that lets two do so is asked nothing more."""
    token = _timeouts.set(Counter())
    try:
        yield
    finally:
        _timeouts.reset(token)


def has_run_out(host: str) -> bool:
    return (_timeouts.get() or Counter())[host] >= _MOST_TIMEOUTS


def count_timeout(host: str) -> bool:
    """False if patience is not limited."""
    if (timeouts := _timeouts.get()) is not None:
        timeouts[host] += 1
    return timeouts is not None
