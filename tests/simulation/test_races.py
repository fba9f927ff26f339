"""Races on an event's way from its webhook to a step."""

import pytest

from forgehand.runs import takeover
from forgehand_functions import step
from tests.simulation import shortcuts
from tests.simulation.racing import answered, played, said
from tests.simulation.referee import Violation


@played(repeats=1)
def test_a_delivery_that_comes_twice_at_once_makes_one_run_and_one_turn(world, person):
    person.go_to("approval")
    person.remark()
    person.go_to("approval")
    assert len(world.machines.executions) == 1 and len(said(person.issue, "## Plan")) == 2


@played()
def test_a_duplicate_wakes_the_run_that_the_first_delivery_died_before_waking(world, person):
    person.go_to("approval")
    world.functions.trap("router", "transact seen", "crash after")
    person.remark()
    answered(world, person)


@played()
def test_an_event_that_comes_between_looking_and_parking_is_not_slept_through(world, person):
    person.restart()
    world.functions.trap("step", "edit status", 0.01).wait()
    world.functions.trap("step", "put wait", 20).wait()
    person.remark()
    answered(world, person)


@played()
def test_an_event_that_is_slow_to_be_written_is_not_left_behind_the_cursor(world, person):
    person.go_to("approval")
    world.functions.trap("router", "transact seen", 30)
    person.remark()
    world.scheduler.sleep(1)
    person.operate("take over", takeover.take)
    world.scheduler.sleep(5)
    person.operate("release", takeover.release)
    answered(world, person)


@played()
def test_deleting_an_answered_token_spares_the_next_one(world, person):
    person.go_to("approval")
    world.functions.trap("router", "delete wait", 60)
    person.remark()
    person.go_to("approval")
    world.scheduler.sleep(60)
    person.remark()
    answered(world, person)


@pytest.mark.parametrize(
    ("shortcut", "race"),
    [
        (
            shortcuts.returning_early_on_a_duplicate,
            test_a_duplicate_wakes_the_run_that_the_first_delivery_died_before_waking,
        ),
        (shortcuts.checking_before_parking, test_an_event_that_comes_between_looking_and_parking_is_not_slept_through),
        (shortcuts.timestamp_keys, test_an_event_that_is_slow_to_be_written_is_not_left_behind_the_cursor),
        (shortcuts.a_single_token_field, test_deleting_an_answered_token_spares_the_next_one),
    ],
)
def test_the_shortcut_loses_its_race(shortcut, race):
    with shortcut(), pytest.raises(Violation, match="waited in vain for an answer"):
        race()


@played(idle_seconds=300, reports=(20, 20))
def test_a_slow_try_does_not_count_a_comment_as_part_of_a_job_that_lacks_it(world, person):
    person.go_to("approval")
    person.remark()
    world.functions.trap("step", "put object", 0.01).wait()
    world.functions.trap("step", "put run", 1.5)
    [call] = (task.call for task in world.machines.tokens.values())
    person.remark()
    world.scheduler.sleep(1)
    world.functions.trap("step", "put object", 10)
    world.functions.invoke("step", lambda: step.handler(call | {"token": "stale"}, None), person.run.id)
    answered(world, person)


@played()
def test_a_comment_made_while_the_run_is_starting_is_answered(world, person):
    person.restart()
    world.functions.trap("router", "put run", 100).wait()
    world.scheduler.sleep(70)
    person.remark()
    world.until(lambda: person.run)
    answered(world, person)


@played()
def test_a_comment_on_a_pull_request_before_the_run_listens_to_it_is_answered(world, person):
    person.go_to("approval")
    person.approve()
    world.functions.trap("step", "put topic", 10).wait()
    person.review()
    answered(world, person)


@played(reports=(5, 5))
def test_comments_that_come_during_a_turn_make_one_more_turn(world, person):
    person.go_to("approval")
    person.remark()
    world.until(lambda: any(task.job for task in world.ecs.running()))
    for _ in range(3):
        person.remark()
    person.go_to("approval")
    assert len(said(person.issue, "## Plan")) == 3


@played()
def test_throttling_that_lasts_for_minutes_fails_no_run(world, person):
    for _ in range(15):
        world.functions.trap("step", "put object", "throttled")
    person.go_to("approval")
    assert person.run.attempt == 1
