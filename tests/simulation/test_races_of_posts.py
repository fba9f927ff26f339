"""Races in which something could be posted twice."""

from tests.simulation.agent import PARTS
from tests.simulation.racing import played, said
from tests.simulation.stories import Planner


@played()
def test_a_step_and_the_sweeper_that_settle_a_run_at_once_say_its_failure_once(world, person):
    for _ in range(4):
        world.functions.trap("step", "read issue", "crash before")
    person.restart()
    world.functions.trap("step", "comment", 15, skip=1).wait()
    world.sweep()
    world.scheduler.sleep(30)
    assert len(said(person.issue, "I had to stop")) == 1


@played()
def test_a_new_execution_does_not_post_what_the_lost_one_is_posting(world, person):
    person.restart()
    world.functions.trap("step", "comment", 15, skip=1).wait()
    person.lose_execution()
    world.sweep()
    world.scheduler.sleep(30)
    person.go_to("approval")
    assert person.run.epoch == 1 and len(said(person.issue, "## Plan")) == 1


@played()
def test_a_post_whose_answer_was_lost_is_found_and_not_made_again(world, person):
    world.functions.trap("step", "comment", "answer lost", skip=1)
    world.functions.trap("step", "open pull", "crash after")
    person.go_to("watch")
    assert len(said(person.issue, "## Plan")) == len(person.pulls) == 1


@played(Planner)
def test_a_coordinator_that_dies_between_two_parts_files_each_once(world, person):
    world.functions.trap("step", "open issue", "crash after")
    world.functions.trap("step", "open issue", "answer lost")
    person.go_to("watch")
    assert len(person.parts) == len(PARTS)
