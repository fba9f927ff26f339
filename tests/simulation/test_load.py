"""Load in simulated time, where calls can be counted. `bench/bench_load.py` puts the same on the whole stack."""

import time

from forgehand.receiving.hints import Hint
from forgehand.sweeping import sweeper
from tests.simulation.stories import Developer, side_by_side
from tests.simulation.world import Weather, World


def cost_of_ten_minutes(world):
    """The sweeper's calls, and the items that it read."""
    world.scheduler.sleep(600 - time.time() % 300 + 30)
    calls, items = world.functions.calls.copy(), world.dynamodb.items_read
    world.scheduler.sleep(600)
    return world.functions.calls - calls, world.dynamodb.items_read - items


def test_a_burst_for_200_runs_at_gates_loses_nothing_and_leaves_the_sweep_as_cheap_as_before():
    def story(world):
        idle = cost_of_ten_minutes(world)
        people = [Developer(world, f"acme/app{number % 50}") for number in range(200)]
        world.weather.sweeps = False
        for person in people:
            person.restart()
            world.scheduler.sleep(0.3)
        for person in people:
            world.until(lambda person=person: person.run and person.run.gate, "a plan")
        world.until(lambda: not world.ecs.running(), "the workers to retire")

        world.weather.drops = 1
        for person in people:
            person.close()
        for number, person in enumerate(people * 5):
            world.route({"detail": Hint("issue.closed", person.issue.subject, str(number), time.time()).to_detail()})
        world.wind_down()
        assert [person.run.status for person in people] == ["cancelled"] * 200

        world.weather.sweeps = True
        assert cost_of_ten_minutes(world) == idle
        assert [count for (_, call), count in idle[0].items() if call.startswith("read")] == [2]

    World(0, Weather(max_workers=20, reports=(0, 0))).play(story)


def test_with_more_runs_than_a_sweep_may_describe_each_lost_execution_is_found_in_its_turn(monkeypatch):
    def story(world):
        people = [Developer(world) for _ in range(5)]
        for person in people:
            person.go_to("approval")
        calls, _ = cost_of_ten_minutes(world)
        assert calls["sweeper", "describe execution"] == 10 * 2

        for execution in world.machines.running():
            world.machines.abort(execution)
        world.until(lambda: len(world.machines.running()) == 5, "three sweeps", 200)

    monkeypatch.setattr(sweeper, "_EXECUTIONS_A_MINUTE", 2)
    World(0, Weather()).play(story)


def test_20_runs_share_4_workers_and_a_busy_repository_starves_no_other():
    def story(world):
        busy, quiet = [Developer(world, "acme/busy") for _ in range(19)], Developer(world, "acme/quiet")
        for person in busy:
            person.restart()
        world.until(lambda: all(person.run and person.run.step == "plan" for person in busy[-5:]))
        quiet.restart()
        world.until(lambda: quiet.run and quiet.run.gate)
        assert sum(bool(person.run.gate) for person in busy) <= 8

        side_by_side(world, [lambda person=person: person.see_through(whims=0) for person in (*busy, quiet)])
        world.wind_down()
        assert [person.run.status for person in (*busy, quiet)] == ["done"] * 20

    World(0, Weather(max_workers=4, idle_seconds=300, reports=(10, 10))).play(story)
