"""The whole local stack under load, and through a full minute's outage."""

import hmac
import json
import random
import time
import uuid
from concurrent.futures import ThreadPoolExecutor

import httpx
import pytest

from forgehand.forges.times import iso
from forgehand.sweeping.sweeper import sweep
from forgehand_cli import children
from tests.support.fragile import fragile_stack
from tests.support.outages import sit_out_an_outage

WAITING, DELIVERIES, WORKING, CAP = 200, 1000, 20, 4
# A gate with no turn before it, so that the figures are the protocol's and not the harness's.
GATED = """
name: gated
actor: smithy
repositories: gated/*
starts_when: issue.opened
approved_by: {label: Plan Approved}
steps:
  approval: {gate: go}
  approved: {end: done}
"""
# The sweeper looks at the forge only in every fifth minute, and these figures are for the others.
QUIET_MINUTE = 60


@pytest.fixture(scope="module")
def settings(tmp_path_factory):
    folder = tmp_path_factory.mktemp("workflows")
    (folder / "gated.yml").write_text(GATED)
    return {"workflow": {"folder": str(folder)}, "worker": {"max_workers": CAP}}


def seconds_of(act):
    began = time.perf_counter()
    act()
    return time.perf_counter() - began


def seconds_until(instance, holds):
    return seconds_of(lambda: children.wait_until(lambda: holds(instance.runs.unsettled()), "the runs", 600, every=2))


def bench_a_burst_of_deliveries_for_runs_at_gates(new_repository, stage, instance, figure):
    def sweep_seconds():
        return min(seconds_of(lambda: sweep(instance, QUIET_MINUTE)) for _ in range(2))

    def deliver(issue):
        about = {"number": issue.number, "title": "Greet", "body": "", "updated_at": iso(time.time())}
        payload = {"action": "label_updated", "issue": about, "repository": {"full_name": repository.name}}
        body = json.dumps(payload | {"sender": {"login": "maintainer"}}).encode()
        headers = {
            "x-gitea-event-type": "issue_label",
            "x-gitea-delivery": str(uuid.uuid4()),
            "x-gitea-signature": hmac.new(stage.webhook_secret.encode(), body, "sha256").hexdigest(),
        }
        return http.post(f"{stage.stack.url}/webhooks/main", content=body, headers=headers)

    repository = new_repository(owner="gated")
    idle = sweep_seconds()
    issues = [repository.issue(assignee=None) for _ in range(WAITING)]
    seconds_until(instance, lambda runs: sum(run.status == "waiting" for run in runs) == WAITING)
    figure(f"A sweep of {WAITING} runs at gates, against none", sweep_seconds(), baseline=idle)

    repository.set_webhook(active=False)
    for issue in issues:
        issue.call("POST", "/labels", {"labels": ["Plan Approved"]})
    burst, began = random.Random(0).sample(issues, DELIVERIES, counts=[DELIVERIES // WAITING] * WAITING), time.time()
    with httpx.Client(trust_env=False, timeout=60) as http, ThreadPoolExecutor(16) as pool:
        answers = list(pool.map(deliver, burst))
    figure(f"{DELIVERIES:,} deliveries accepted, 16 at a time", time.time() - began)
    figure("The slowest answer to one", max(answer.elapsed.total_seconds() for answer in answers), target="under 5 s")
    seconds_until(instance, lambda runs: not runs)
    figure(f"The burst's start to the end of all {WAITING} runs", time.time() - began)

    assert {answer.status_code for answer in answers} == {202}
    for run in instance.runs.newest(repository.name, limit=WAITING):
        names = [entry.name for entry in instance.timeline.after(run.id, 0)]
        assert (run.status, names.count("issue.labeled"), names.count("gate.released")) == ("done", 1, 1)
    figure(f"A sweep after {WAITING} finished runs, against none", sweep_seconds(), baseline=idle, target="no growth")


def bench_more_runs_than_workers(new_repository, stage, instance, figure):
    busy, quiet, most = new_repository(), new_repository(), 0

    def all_planned():
        nonlocal most
        most = max(most, len(stage.stack.runner.tasks))
        return sum(len(r.agent.turns()) for r in (busy, quiet)) == WORKING

    began = time.time()
    issues = [busy.issue() for _ in range(WORKING - 1)] + [quiet.issue()]
    children.wait_until(all_planned, "every run's turn", 600)
    seconds_until(instance, lambda runs: all(run.gate for run in runs))

    assert all(len(issue.said("## Plan")) == 1 for issue in issues)
    earlier = sum(turn.at < quiet.agent.turns()[0].at for turn in busy.agent.turns())
    figure(f"{WORKING} plans under a cap of {CAP} workers", time.time() - began)
    figure("Most worker processes at once, with those that are exiting", most, unit="", target=f"about {CAP}")
    figure(f"Turns of a repository with {WORKING - 1} runs before another's only one", earlier, unit="")


def bench_a_minutes_outage(stages, gitea, agents, model_url, tmp_path, figure):
    stages.stop()
    with fragile_stack(gitea, agents, model_url, tmp_path) as stack:
        figure("Recovery from a minute without the forge and the model", sit_out_an_outage(stack, seconds=60))
