"""A worker and an execution can each be replaced at any time."""

from forgehand.runs import waits
from forgehand.steps.entering import MOST_HOPS
from forgehand_cli.demo.model import answer
from tests.support.agent import IMPLEMENT, PLAN, Pause, bash


def running_executions(stage, run):
    machines = stage.stack.emulator.client("stepfunctions")
    [machine] = [m for m in machines.list_state_machines()["stateMachines"] if m["name"].endswith(run["workflow"])]
    found = machines.list_executions(stateMachineArn=machine["stateMachineArn"], statusFilter="RUNNING")["executions"]
    return [execution["executionArn"] for execution in found if execution["name"].startswith(run["id"])]


def test_a_run_outlives_its_execution_the_history_limit_the_year_and_its_worker(repository, stage, instance):
    pause = Pause(bash("echo hello > greeting.txt"))
    repository.agent.on(IMPLEMENT, pause, answer(summary="I greeted."))
    issue = repository.planned()
    run = issue.run()

    def waits_in(epoch):
        return [wait for wait in waits.parked(instance, run["id"]) if wait.state.epoch == epoch]

    [lost] = running_executions(stage, run)
    stage.stack.emulator.client("stepfunctions").stop_execution(executionArn=lost)
    stage.stack.sweep()
    [wait] = repository.until(lambda: waits_in(1))

    waits.answer(instance, wait.token, wait.state.but(hops=MOST_HOPS))
    repository.until(lambda: waits_in(2))

    instance.runs.change(run["id"], lambda stored: stored.set(epoch_at=stored.epoch_at - 360 * 86400))
    issue.label("Plan Approved")
    pause.wait()
    assert instance.runs.get(run["id"]).epoch == 3
    assert len(running_executions(stage, run)) == 1

    [worker] = repository.workers()
    worker.kill()
    repository.until(lambda: not repository.workers())
    pause.release()
    stage.stack.sweep()
    issue.reaches("watch")

    assert repository.read("greeting.txt", issue.pull().branch) == "hello\n"
    assert len(repository.pulls()) == len(issue.said("## Plan")) == len(repository.agent.turns(PLAN)) == 1
    assert len({request.session for request in repository.agent.requests}) == 1
    assert [entry["name"] for entry in issue.timeline()].count("worker.lost") == 1
