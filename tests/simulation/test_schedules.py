import pytest

from tests.simulation.referee import Violation
from tests.simulation.schedules import schedule
from tests.simulation.shortcuts import SHORTCUTS
from tests.simulation.world import Weather, World

_BATCH = 50


@pytest.mark.parametrize("first", range(0, 300, _BATCH))
def test_every_promise_holds_in_random_schedules(first):
    for seed in range(first, first + _BATCH):
        World(seed).play(schedule)


@pytest.mark.parametrize("seed", range(13))
def test_a_seed_gives_the_same_schedule_every_time(seed):
    first, second = World(seed), World(seed)
    first.play(schedule)
    second.play(schedule)
    assert first.functions.calls == second.functions.calls and first.scheduler.now == second.scheduler.now


@pytest.mark.parametrize("shortcut", SHORTCUTS)
def test_random_schedules_catch_the_shortcut(shortcut):
    shortcut, stormy = shortcut(), SHORTCUTS[shortcut]
    with shortcut, pytest.raises(Violation, match=r"slept through its news|waited in vain"):
        for seed in range(500):
            World(seed, Weather(**stormy)).play(schedule)
