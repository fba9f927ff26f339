"""Compiles a workflow to the Amazon States Language. Each step is a state of its own name, in JSONPath only."""

import hashlib
import json
from typing import Any

from forgehand.runs.state import ENTER, PAUSE, STOP
from forgehand.workflows.model import Workflow

FAILED = "_failed"
STEP_FUNCTION = "StepFunction"
"""The placeholder for the step function's ARN."""

# A wait is entered again after this long, which lets a very old execution hand over to a new one.
_LONGEST_WAIT = 7 * 86400
_TIMEOUTS = ["States.Timeout", "States.HeartbeatTimeout"]
_PASSING = [
    "Transient",
    "Lambda.ServiceException",
    "Lambda.AWSLambdaException",
    "Lambda.SdkClientException",
    "Lambda.TooManyRequestsException",
]
_RETRIES = [
    # For over an hour, which outlasts a forge's rate limit.
    {"ErrorEquals": _PASSING, "IntervalSeconds": 1, "BackoffRate": 1.5, "MaxDelaySeconds": 60, "MaxAttempts": 80},
    {"ErrorEquals": _TIMEOUTS, "MaxAttempts": 0},
    {"ErrorEquals": ["States.ALL"], "IntervalSeconds": 1, "BackoffRate": 2, "MaxAttempts": 3},
]

Asl = dict[str, Any]


def shape_of(workflow: Workflow) -> str:
    """Changes whenever a running execution's states no longer fit the definition."""
    shape = [(name, step.waits, workflow.routes(name)) for name, step in workflow.steps.items()]
    return hashlib.sha256(json.dumps(shape).encode()).hexdigest()[:12]


def compile_workflow(workflow: Workflow, takeover_seconds: int) -> Asl:
    shape = shape_of(workflow)
    states: Asl = {ENTER: _entrance(workflow)}
    for name, step in workflow.steps.items():
        routes = workflow.routes(name)
        states[name] = _task(name, shape, step.waits, f"{name}.next" if routes else ENTER)
        if routes:
            states[f"{name}.next"] = _choice("$.outcome", routes, ENTER)
    states[PAUSE] = _task(PAUSE, shape, True, ENTER) | {"HeartbeatSeconds": takeover_seconds}
    states[FAILED] = {key: value for key, value in _task(FAILED, shape, False, STOP).items() if key != "Catch"}
    states[STOP] = {"Type": "Succeed"}
    return {"Comment": f"Compiled from the workflow {workflow.name}", "StartAt": ENTER, "States": states}


def _entrance(workflow: Workflow) -> Asl:
    """Leads into any step: at the start of an execution, after a pause, and when a wait is woken."""
    entrance = _choice("$.outcome", {STOP: STOP, PAUSE: PAUSE}, FAILED)
    entrance["Choices"] += _choice("$.step", {name: name for name in workflow.steps}, FAILED)["Choices"]
    return entrance


def _choice(variable: str, routes: dict[str, str], default: str) -> Asl:
    choices = [{"Variable": variable, "StringEquals": value, "Next": to} for value, to in routes.items()]
    return {"Type": "Choice", "Choices": choices, "Default": default}


def _task(name: str, shape: str, waits: bool, then: str) -> Asl:
    payload = {"step": name, "shape": shape, "state.$": "$"}
    task: Asl = {
        "Type": "Task",
        "Resource": "arn:${Partition}:states:::lambda:invoke",
        "Parameters": {"FunctionName": f"${{{STEP_FUNCTION}}}", "Payload": payload},
        "Retry": _RETRIES,
        "Catch": [{"ErrorEquals": ["States.ALL"], "ResultPath": None, "Next": FAILED}],
        "Next": then,
    }
    if not waits:
        return task | {"OutputPath": "$.Payload"}
    payload["token.$"] = "$$.Task.Token"
    task["Catch"].insert(0, {"ErrorEquals": _TIMEOUTS, "ResultPath": None, "Next": name})
    return task | {"Resource": f"{task['Resource']}.waitForTaskToken", "TimeoutSeconds": _LONGEST_WAIT}
