"""What the sweeper repairs, and what it leaves alone."""

from forgehand.workers.fleet import Place, change_fleet, fleet_of
from tests.simulation.forge import MAINTAINER
from tests.simulation.racing import played, said
from tests.simulation.stories import Developer, Planner
from tests.simulation.world import Weather, World


@played(drops=1, loses=True, sweeps=True)
def test_the_minutes_sweep_alone_carries_a_run_whose_webhooks_never_come(world, person):
    person.go_to("watch")
    person.fail_ci()


@played(sweeps=True)
def test_the_sweeper_finishes_a_start_that_was_left_half_done(world, person):
    for _ in range(6):
        world.functions.trap("router", "start execution", "crash before")
    person.restart()
    world.until(lambda: said(person.issue, "## Plan"), "a plan", 100)


@played(sweeps=True, sweep_seconds=300)
def test_a_start_that_the_sweeper_finishes_hears_that_it_was_taken_back(world, person):
    person.restart()
    world.functions.trap("router", "put topic", "crash before").wait()
    world.scheduler.sleep(5)
    person.unassign()
    world.until(lambda: person.run.status == "cancelled", "the cancel", 400)


@played(sweeps=True)
def test_the_sweeper_wakes_a_run_whose_waker_died_for_good(world, person):
    person.go_to("approval")
    world.functions.trap("api", "answer token", "crash before")
    person.approve_on_dashboard()
    world.until(lambda: person.pulls, "a pull request", 100)


@played(Planner)
def test_a_part_that_dies_before_waking_its_story_wakes_it_on_its_next_try(world, person):
    person.go_to("approval")
    person.approve()
    world.until(lambda: person.parts)
    world.functions.trap("step", "transact seen", "crash after").wait()
    world.scheduler.sleep(0.5)
    assert world.machines.is_retrying()
    world.scheduler.sleep(60)
    world.sweep()


@played(sweeps=True, max_workers=1)
def test_the_sweeper_frees_a_leaked_place(world, person):
    person.go_to("approval")
    world.until(lambda: not world.ecs.running())
    other = Developer(world)
    change_fleet(world.instance, lambda fleet: fleet.join(Place(run=person.run.id, generation=1, repository="gone")))
    other.see_through(whims=0)
    assert "gone" not in [place.repository for place in fleet_of(world.instance).placed]


def test_what_was_assigned_before_the_first_sweep_is_left_alone():
    def story(world):
        old = Developer(world)
        old.issue.events[0].at -= 3600
        world.site.record(old.issue, "assigned", MAINTAINER, "smithy").at -= 3600
        world.site.comment(old.issue, MAINTAINER, "Still wanted?")
        world.scheduler.sleep(600)
        assert not old.run and world.functions.calls["sweeper", "read history"]

    World(0, Weather(drops=1, loses=True)).play(story)
