"""Counts the calls of a real run and prices them. `make cost` also writes the table into docs/cost.md."""

import json
import os
import re
import time
from datetime import UTC, datetime
from pathlib import Path

import pytest

from forgehand.storage.secrets import CACHE_SECONDS
from forgehand_cli.children import wait_until
from forgehand_cli.demo.model import answer
from tests.deploy.costing import MINUTES_A_MONTH, Usage, counting, standing, table
from tests.support.agent import IMPLEMENT, Pause, bash

SAMPLED_SECONDS = 6
TURN_MINUTES, WARM_MINUTES = 20, 10


@pytest.fixture
def settings(watched):
    return {"retention_days": 30}


def test_waiting_is_nearly_free_and_a_run_costs_under_two_cents(stage, repository, real):
    emulator, log = stage.stack.emulator, stage.stack.folder / "calls.log"
    for rule in emulator.client("events").list_rules()["Rules"]:
        emulator.client("events").disable_rule(Name=rule["Name"])

    def sweep():
        event = {"detail-type": "Scheduled Event", "detail": {}, "time": datetime.now(UTC).isoformat()}
        with counting(log, real) as usage:
            emulator.client("lambda").invoke(
                FunctionName=stage.stack.outputs["SweeperFunction"], Payload=json.dumps(event)
            )
        usage["Secret reads"] = 60 / CACHE_SECONDS
        return usage

    def until_no_worker():
        for task in list(stage.stack.runner.tasks.values()):
            task.process.terminate()
        wait_until(lambda: not stage.stack.runner.tasks, "the worker to leave")

    sweep()
    idle = sweep()
    commit = bash("echo hello > greeting.txt && git add . && git commit -m Greet")
    repository.agent.on(IMPLEMENT, pause := Pause(commit), answer(summary="I greeted."))
    with counting(log, real) as run:
        issue = repository.issue()
        issue.hears("needs your approval")
        issue.comment("Greet everyone, please.")
        issue.hears("## Plan, revision 2")
        issue.reaches("approval")
        issue.label("Plan Approved")
        pause.wait()
        with counting(log, real) as turning:
            time.sleep(SAMPLED_SECONDS)
        pause.release()
        issue.reaches("watch")
        before = long_polls(log)
        with counting(log, real) as warm:
            wait_until(lambda: long_polls(log) > before, "the worker to ask for a job again")
        issue.pull().ready()
        repository.until(lambda: ".smithy/plans/1-greet.md" not in repository.files(issue.pull().branch))
        issue.pull().merge()
        issue.hears("**Done.**")
    run["State transitions"] = transitions(emulator.client("stepfunctions"))
    assert (
        min(run[what] for what in ("DynamoDB writes", "S3 writes", "Events", "API requests", "State transitions")) > 0
    )

    repository.planned()
    until_no_worker()
    sweep()
    at_a_gate = min((sweep() for _ in range(3)), key=lambda usage: usage["Lambda requests"])

    month = Usage(standing(real) + idle.times(MINUTES_A_MONTH))
    day = at_a_gate.times(24 * 60)
    longer = Usage(run + turning.times(TURN_MINUTES * 60 / SAMPLED_SECONDS) + warm.times(WARM_MINUTES * 6))
    written = table(
        {"An idle month": month, "A day at a gate": day, "The scripted run": run, "A 30-minute run": longer}
    )
    print(written)
    assert month.usd < 3 and day.usd < 0.02 and longer.usd < 0.02
    if page := os.environ.get("COST_PAGE"):
        Path(page).write_text(re.sub(r"(?m)^\|  \| Each.*(\n\|.*)*", written, Path(page).read_text()))


def long_polls(log):
    """Each lasts ten seconds."""
    return len(re.findall(r'"broker", "seconds": (9|\d\d)\.', log.read_text()))


def transitions(machines):
    arns = (machine["stateMachineArn"] for machine in machines.list_state_machines()["stateMachines"])
    executions = (each for arn in arns for each in machines.list_executions(stateMachineArn=arn)["executions"])
    history = machines.get_paginator("get_execution_history")
    kinds = (history.paginate(executionArn=each["executionArn"]).search("events[].type") for each in executions)
    return sum(kind.endswith("StateEntered") or kind.startswith("Execution") for each in kinds for kind in each)
