"""The compiled machine, read by a second interpreter: moto's, which is strict about paths where the emulator is not.

The step function, the router and the store are real. The forge is the simulation's, and the test plays the worker.
"""

import io
import json
import threading
from types import SimpleNamespace
from unittest.mock import Mock

import boto3
import pytest
from moto.stepfunctions.parser.asl.component.state.exec.state_task import lambda_eval_utils

from forgehand.aws import Aws
from forgehand.errors import Transient
from forgehand.jobs import Result
from forgehand.routing.router import route
from forgehand.runs import takeover, waits
from forgehand.steps.entering import MOST_HOPS
from forgehand.workers import results
from forgehand.workflows.compiler import STEP_FUNCTION
from forgehand_cli.children import wait_until
from forgehand_functions import step
from tests.simulation.forge import MAINTAINER, Site
from tests.simulation.world import ENVIRONMENT, SimulatedInstance, simulated_catalog

WORKFLOW = "smithy-development"
MACHINES = "arn:aws:states:us-east-1:123456789012:stateMachine:"
MOST_HISTORY = 25_000


class Rig:
    """moto's table is not safe for threads, so one function runs at a time."""

    def __init__(self):
        self.turn, self.hints, self.errors, self.calls = threading.Lock(), [], [], 0
        self.site = Site(lambda hint, about="": self.hints.append(hint))
        self.functions, self.referee = SimpleNamespace(call=lambda name, apply, forge: apply()), Mock()
        catalog, self.definitions = simulated_catalog()
        self.instance = SimulatedInstance(catalog, Aws(), self)
        self.instance.aws.ecs = Mock(**{"run_task.return_value": {"tasks": [{"taskArn": "task"}]}})
        self.instance.aws.ecs.exceptions.InvalidParameterException = LookupError
        self.issue = self.site.open("acme/app", MAINTAINER, "Greet")

    def invoke(self, FunctionName, Payload):
        with self.turn:
            self.calls += 1
            try:
                if self.errors:
                    raise self.errors.pop()
                answer, failed = step.handler(json.loads(Payload), None), {}
            except Exception as error:
                answer = {"errorType": type(error).__name__, "errorMessage": str(error)}
                failed = {"FunctionError": "Unhandled"}
        return {"StatusCode": 200, "Payload": io.BytesIO(json.dumps(answer).encode()), **failed}

    def rests_at(self, name, status="waiting"):
        def look():
            with self.turn:
                while self.hints:
                    route(self.instance, self.hints.pop(0))
                [run] = self.instance.runs.newest()
                resting = run.settled or waits.parked(self.instance, run.id)
                return resting and (run.step, run.status) == (name, status) and run

        return wait_until(look, f"the step {name}", 30)

    def work(self, name, **output):
        run = self.rests_at(name, "working")
        with self.turn:
            results.finish(self.instance, run, run.errand.job, Result(outputs=[output], start="old", head="new"))

    def history(self):
        machines = self.instance.aws.machines
        [execution] = machines.list_executions(stateMachineArn=MACHINES + WORKFLOW)["executions"]
        arn = {"executionArn": execution["executionArn"]}
        wait_until(lambda: machines.describe_execution(**arn)["status"] == "SUCCEEDED", "the execution's end", 10)
        return machines.get_execution_history(**arn)["events"]

    def states(self):
        return [event["stateEnteredEventDetails"]["name"] for event in self.history() if "Entered" in event["type"]]


@pytest.fixture
def rig(moto, monkeypatch):
    names = {"FORGEHAND_TABLE": "table", "FORGEHAND_BUCKET": "bucket", "FORGEHAND_BUS": "default"}
    for name, value in (ENVIRONMENT | names | {"FORGEHAND_MACHINES": MACHINES}).items():
        monkeypatch.setenv(name, value)
    rig = Rig()
    monkeypatch.setattr(step, "deployed", lambda: rig.instance)
    monkeypatch.setattr(lambda_eval_utils, "boto_client_for", lambda **_: rig)
    definition = json.dumps(rig.definitions[WORKFLOW]).replace("${Partition}", "aws")
    definition = definition.replace(f"${{{STEP_FUNCTION}}}", "step")
    role = "arn:aws:iam::123456789012:role/machine"
    boto3.client("stepfunctions").create_state_machine(name=WORKFLOW, definition=definition, roleArn=role)
    rig.site.assign(rig.issue, MAINTAINER, "smithy")
    return rig


def test_an_issue_goes_through_a_retry_a_revision_and_a_pause_to_its_merge(rig):
    site, issue = rig.site, rig.issue
    rig.errors.append(Transient("The forge is away"))
    rig.work("plan", plan="Greet.")
    rig.rests_at("approval")
    site.comment(issue, MAINTAINER, "Greet everyone.")
    rig.work("plan", plan="Greet everyone.")
    run = rig.rests_at("approval")

    with rig.turn:
        run = takeover.take(rig.instance, run, "operator")
    wait_until(lambda: "Paused" in issue.comments[0].text, "the pause", 10)
    with rig.turn:
        takeover.release(rig.instance, run, "operator")

    site.label(issue, MAINTAINER, "Plan Approved")
    rig.work("implement", summary="I greeted.")
    pull = site.threads[rig.rests_at("watch").pull]
    site.ready(pull)
    wait_until(lambda: rig.rests_at("watch").memo.get("plan_removed"), "the plan's removal", 10)
    site.merge(pull, closes=issue)
    rig.rests_at("merged", "done")

    assert {"_pause", "implement", "remove_plan", "_stop"} <= set(rig.states())
    assert len(rig.history()) / rig.calls * MOST_HOPS < MOST_HISTORY


def test_a_step_that_keeps_breaking_is_caught_and_fails_the_run_visibly(rig):
    rig.errors += [ValueError("A fault")] * 4
    rig.rests_at("acknowledge", "failed")
    assert rig.states()[-2:] == ["_failed", "_stop"] and "I had to stop" in rig.issue.comments[-1].text
