"""An operator's approval either counts, or they learn that it does not."""

import pytest

from forgehand.errors import Refused
from forgehand.runs import steering, takeover
from tests.simulation.forge import MAINTAINER
from tests.simulation.racing import answered, entries, played


@played()
def test_an_approval_behind_a_comment_is_refused(world, person):
    person.go_to("approval")
    person.operate("take over", takeover.take)
    person.remark()
    world.scheduler.sleep(5)
    with pytest.raises(Refused, match="maintainer has commented"):
        steering.approve(world.instance, person.run, "operator")
    person.operate("release", takeover.release)


@played()
def test_an_approval_that_a_comment_overtakes_is_noted_as_void(world, person):
    person.go_to("approval")
    world.functions.trap("api", "transact seen", 5)
    person.remark()
    person.operate("approve", steering.approve)
    answered(world, person)
    person.go_to("approval")
    assert [entry.by for entry in entries(world, person, "gate.approval_void")] == ["operator"]


@played()
def test_a_second_approval_of_a_gate_that_was_passed_is_not(world, person):
    person.go_to("approval")
    world.functions.trap("api", "transact seen", 5)
    person.approve()
    person.operate("approve", steering.approve)
    person.go_to("watch")
    assert entries(world, person, "gate.approved") and not entries(world, person, "gate.approval_void")


@played()
def test_a_finished_job_says_what_kind_it_was(world, person):
    person.go_to("approval")
    assert [entry.data["kind"] for entry in entries(world, person, "job.finished")] == ["turn"]


@played()
def test_a_comment_that_was_for_an_earlier_attempt_holds_up_no_approval(world, person):
    person.go_to("approval")
    slow = world.functions.trap("router", "transact seen", 100)
    world.site.comment(person.issue, MAINTAINER, "Never mind.")
    slow.wait()
    person.cancel()
    world.scheduler.sleep(2)
    person.restart()
    world.scheduler.sleep(120)
    assert (person.run.attempt, person.run.step) == (2, "approval")
    assert [entry.attempt for entry in entries(world, person, "issue.commented")] == [1]
    person.approve_on_dashboard()
    world.until(lambda: person.run.pull, "the approval to count", 60)
