"""Races with an approval, a cancel, a restart or a takeover."""

from forgehand.runs import steering, takeover
from tests.simulation.racing import answered, entries, played, said
from tests.simulation.referee import LABEL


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
