"""Each race of the protocol, brought about on purpose. A trap holds up or breaks one call."""

from unittest.mock import patch

import pytest

from forgehand.runs import steering, takeover
from forgehand.workers import broker
from forgehand.workers.fleet import Place, change_fleet, fleet_of
from forgehand.workers.slot import slot_of
from forgehand_functions import step
from tests.simulation import shortcuts
from tests.simulation.forge import MAINTAINER
from tests.simulation.referee import LABEL, Violation
from tests.simulation.stories import Developer, Planner
from tests.simulation.workers import PARTS
from tests.simulation.world import Weather, World


def played(person=Developer, **weather):
    """The sweeper is off unless asked for, so that it covers for nobody. Afterwards the run is seen to its end."""

    def decorate(race):
        def story(world):
            actor = person(world)
            race(world, actor)
            world.weather.sweeps = True
            actor.see_through(whims=0)
            world.wind_down()

        def test():
            World(0, Weather(**{"sweeps": False} | weather)).play(story)

        return test

    return decorate


def answered(world, person):
    world.until(lambda: not person.unanswered(), "an answer", 200)


def said(thread, words):
    return [comment.text for comment in thread.comments if words in comment.text]


def entries(world, person, name):
    return [entry for entry in world.instance.timeline.after(person.run.id, 0) if entry.name == name]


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
def test_a_post_whose_answer_was_lost_is_found_and_not_made_again(world, person):
    world.functions.trap("step", "comment", "answer lost", skip=1)
    world.functions.trap("step", "open pull", "crash after")
    person.go_to("watch")
    assert len(said(person.issue, "## Plan")) == len(person.pulls) == 1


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
def test_a_label_that_slips_in_before_the_plan_is_posted_approves_nothing(world, person):
    person.restart()
    world.functions.trap("step", "comment", 10, skip=1).wait()
    person.approve()
    person.go_to("approval")
    assert LABEL not in person.issue.labels and said(person.issue, "approves nothing") and not person.pulls


@played()
def test_an_approval_of_one_attempt_that_is_written_late_does_not_approve_the_next(world, person):
    person.go_to("approval")
    held_up = world.functions.trap("api", "query seen", 25)
    world.scheduler.spawn(person.operate, "approve", steering.approve)
    held_up.wait()
    person.restart()
    world.scheduler.sleep(60)
    assert (person.run.attempt, person.run.step) == (2, "approval") and entries(world, person, "gate.approved")


@played()
def test_a_cancel_that_overtakes_the_start_leaves_no_execution(world, person):
    person.restart()
    world.functions.trap("router", "start execution", 10).wait()
    person.cancel()
    world.scheduler.sleep(30)
    assert not world.machines.running() and not world.ecs.running() and not person.issue.comments


@played()
def test_a_cancel_that_overtakes_the_acknowledgement_is_still_shown(world, person):
    person.restart()
    world.functions.trap("step", "comment", 10).wait()
    person.cancel()
    world.scheduler.sleep(30)
    assert said(person.issue, "**Cancelled.**")


@played(reports=(5, 5))
def test_after_a_cancel_the_worker_pushes_nothing_and_the_old_assignment_restarts_nothing(world, person):
    person.go_to("approval")
    person.approve()
    world.until(lambda: any(task.job for task in world.ecs.running()))
    head = world.site.head(person.pull)
    person.cancel()
    person.remark()
    world.sweep()
    world.scheduler.sleep(60)
    assert (person.run.status, person.run.attempt, world.site.head(person.pull)) == ("cancelled", 1, head)


@played()
def test_the_last_of_several_quick_assignments_starts_the_run(world, person):
    person.go_to("approval")
    person.restart()
    world.functions.trap("router", "put run", 5, skip=3).wait()
    person.restart()
    person.go_to("approval")
    assert person.run.trigger.order == [e for e in person.issue.events if e.kind == "issue.assigned"][-1].order


@played()
def test_a_router_that_still_holds_an_ended_attempt_does_not_use_up_the_next_ones_cancel(world, person):
    person.go_to("approval")
    slow = world.functions.trap("router", "read history", 6)
    person.remark()
    slow.wait()
    person.restart()
    world.scheduler.sleep(4)
    world.functions.trap("router", "read history", 10)
    person.unassign()
    world.scheduler.sleep(60)
    assert person.run.status == "cancelled"


@played()
def test_a_comment_that_reaches_the_old_attempt_after_a_restart_is_answered_by_the_new_one(world, person):
    person.go_to("watch")
    for _ in range(2):
        world.functions.trap("router", "read history", 1)
    person.restart()
    world.scheduler.sleep(0.5)
    person.review()
    person.go_to("approval")
    assert said(person.issue, "answer-")


@played(reports=(8, 8))
def test_a_takeover_interrupts_the_turn_and_holds_events_until_it_lapses(world, person):
    person.go_to("approval")
    person.approve()
    world.until(lambda: any(task.job for task in world.ecs.running()))
    head = world.site.head(person.pull)
    person.operate("take over", takeover.take)
    person.remark()
    world.scheduler.sleep(100)
    assert world.site.head(person.pull) == head and person.unanswered()
    answered(world, person)


@played()
def test_ci_on_a_commit_pushed_during_a_takeover_is_attended(world, person):
    person.go_to("watch")
    head = world.site.head(person.pull)
    person.operate("take over", takeover.take)
    person.operate("say", takeover.say, "Change it.")
    world.until(lambda: world.site.head(person.pull) != head)
    person.operate("release", takeover.release)
    world.scheduler.sleep(10)
    person.fail_ci()
    world.until(lambda: world.site.head(person.pull) not in world.site.checks, "a fix", 200)


@played(idle_seconds=20)
def test_a_job_that_comes_as_the_worker_retires_is_done(world, person):
    person.go_to("approval")
    world.until(lambda: slot_of(world.instance, person.run.id).state == "live")
    world.functions.trap("broker", "get fleet", 0.01).wait()
    world.scheduler.sleep(10)
    for _ in range(4):
        world.functions.trap("broker", "put worker", 3).wait(60)
        person.remark()
        answered(world, person)


@played(sweeps=True, reports=(3, 3))
def test_a_silent_worker_is_replaced_and_fenced(world, person):
    person.go_to("approval")
    person.approve()
    [silent] = world.until(lambda: [task for task in world.ecs.running() if task.job])
    world.functions.trap("sweeper", "stop task", "throttled")
    silent.frozen_for = 200
    person.go_to("watch")
    head = world.site.head(person.pull)
    world.scheduler.sleep(200)
    assert silent.stopped and world.site.head(person.pull) == head and len(entries(world, person, "worker.lost")) == 1


@played(reports=(20, 20))
def test_a_late_answer_to_a_dismissed_worker_does_not_count_against_its_successor(world, person):
    world.functions.trap("step", "put worker", "throttled", skip=2)
    slow = world.functions.trap("broker", "query wait", 25)
    person.restart()
    slow.wait()
    person.restart()
    person.go_to("approval")
    assert [task.generation for task in world.ecs.tasks.values()] == [1, 2]


@played(reports=(20, 20))
def test_a_worker_that_outlives_its_replacement_is_turned_away(world, person):
    person.restart()
    [silent] = world.until(lambda: [task for task in world.ecs.running() if task.job])
    silent.frozen_for = 150
    world.scheduler.sleep(135)
    with patch.object(world.ecs, "stop_task"):
        world.sweep()
        world.until(lambda: silent.stopped)
    assert silent.stopped == "it exited" and len(world.ecs.tasks) == 2


def test_the_referee_catches_a_broker_that_serves_both():
    def unfenced(instance, authorization):
        run_id = authorization.removeprefix("Bearer ").partition("-")[0]
        return broker.Caller(instance, instance.runs.get(run_id), slot_of(instance, run_id))

    with patch.object(broker, "identify", unfenced), pytest.raises(Violation, match="two live workers"):
        test_a_worker_that_outlives_its_replacement_is_turned_away()


@played(Planner)
def test_a_coordinator_that_dies_between_two_parts_files_each_once(world, person):
    world.functions.trap("step", "open issue", "crash after")
    world.functions.trap("step", "open issue", "answer lost")
    person.go_to("watch")
    assert len(person.parts) == len(PARTS)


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


@played(sweeps=True, max_workers=1)
def test_the_sweeper_frees_a_leaked_place(world, person):
    person.go_to("approval")
    world.until(lambda: not world.ecs.running())
    other = Developer(world)
    change_fleet(world.instance, lambda fleet: fleet.join(Place(run=person.run.id, generation=1, repository="gone")))
    other.see_through(whims=0)
    assert "gone" not in [place.repository for place in fleet_of(world.instance).placed]


@pytest.mark.parametrize("refusal", ["capacity", "quota"])
def test_a_run_waits_visibly_while_fargate_has_no_room(refusal):
    def story(world):
        person = Developer(world)
        person.restart()
        world.scheduler.sleep(3600)
        assert person.run.status == "queued" and said(person.issue, "**Queued.**") and not world.ecs.tasks
        world.weather.no_room = 0
        world.until(lambda: said(person.issue, "## Plan"), "a plan", 100)

    world = World(0, Weather(no_room=1))
    world.ecs.refusals = [refusal]
    world.play(story)


@played()
def test_throttling_that_lasts_for_minutes_fails_no_run(world, person):
    for _ in range(15):
        world.functions.trap("step", "put object", "throttled")
    person.go_to("approval")
    assert person.run.attempt == 1


def test_what_was_assigned_before_the_first_sweep_is_left_alone():
    def story(world):
        old = Developer(world)
        old.issue.events[0].at -= 3600
        world.site.record(old.issue, "assigned", MAINTAINER, "smithy").at -= 3600
        world.site.comment(old.issue, MAINTAINER, "Still wanted?")
        world.scheduler.sleep(600)
        assert not old.run and world.functions.calls["sweeper", "read history"]

    World(0, Weather(drops=1, loses=True)).play(story)
