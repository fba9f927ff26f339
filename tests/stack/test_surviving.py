"""The whole local stack, started as users start it, through an outage, a stop and a hard kill."""

import pytest

from forgehand_cli.demo.model import answer
from tests.support.agent import IMPLEMENT, PLAN, Pause
from tests.support.fragile import fragile_stack
from tests.support.outages import GREET, sit_out_an_outage


@pytest.fixture(scope="module")
def stack(stages, gitea, agents, model_url, tmp_path_factory):
    # The shared stack serves every repository of this Gitea, and its sweeper would find ours.
    stages.stop()
    with fragile_stack(gitea, agents, model_url, tmp_path_factory.mktemp("fragile")) as running:
        yield running


def test_runs_sit_out_an_outage_of_the_forge_and_the_model(stack):
    sit_out_an_outage(stack, seconds=6, hurried=True)


def test_what_is_done_while_the_stack_is_stopped_is_acted_on_when_it_starts(stack):
    repository = stack.repository("stopped/app")
    approved = repository.planned()

    stack.stop()
    approved.label("Plan Approved")
    assigned = repository.issue("Wave")
    stack.start()

    approved.reaches("watch")
    assigned.reaches("approval")
    assert len(repository.pulls()) == len(approved.said("## Plan")) == len(assigned.said("## Plan")) == 1


def test_a_hard_kill_loses_no_history_and_open_runs_carry_on(stack):
    repository, pause = stack.repository("killed/app"), Pause(GREET)
    repository.agent.on(IMPLEMENT, pause, answer(summary="I greeted."))
    working, finished = repository.planned(), repository.planned(title="Wave")
    working.label("Plan Approved")
    pause.wait()
    finished.close()
    finished.hears("**Cancelled.**")
    history = finished.timeline()

    stack.kill()
    pause.release()
    stack.start()

    assert (finished.run()["status"], finished.timeline()) == ("cancelled", history)
    working.reaches("watch")
    assert repository.read("greeting.txt", working.pull().branch) == "hello\n"
    assert len(repository.pulls()) == len(working.said("## Plan")) == 1
    assert len(repository.agent.turns(PLAN)) == 2
