"""Plays many schedules, on every core: `python -m tests.simulation COUNT [FIRST_SEED]`. One alone shows its trace."""

import sys
import traceback
from collections import Counter
from concurrent.futures import ProcessPoolExecutor

from tests.simulation.schedules import schedule
from tests.simulation.world import World


def play(seed):
    world = World(seed)
    try:
        world.play(schedule)
    except Exception as error:
        print(f"Seed {seed}: {traceback.format_exception_only(error)[0].strip()[:300]}", flush=True)
        return Counter(broken=1)
    return world.functions.faults + Counter(calls=world.functions.calls.total())


if __name__ == "__main__":
    count, first = int(sys.argv[1]), int(sys.argv[2]) if sys.argv[2:] else 0
    if count == 1:
        sys.exit(World(first).play(schedule))
    with ProcessPoolExecutor() as pool:
        totals = sum(pool.map(play, range(first, first + count), chunksize=10), Counter())
    print(f"{count} schedules, {totals['broken']} broken: {dict(totals)}")
    sys.exit(totals["broken"] > 0)
