"""An operator's approval either counts, or they learn that it does not."""

import pytest

from forgehand.errors import Refused
from forgehand.runs import steering, takeover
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
