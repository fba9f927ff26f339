"""An operator's commands, against a stack whose model is Bedrock."""

import json
import re
import sys
import threading
import time
from datetime import UTC, datetime
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from forgehand_cli.demo.gitea import ADMIN
from forgehand_cli.demo.model import answer
from tests.support.agent import PLAN
from tests.support.bedrock import bedrock
from tests.support.operator import cdk, forgehand, shell


@pytest.fixture(scope="module")
def mock(agents):
    with bedrock(agents, "us-east-1") as running:
        yield running


@pytest.fixture
def settings(mock, watched):
    return {"model": {"provider": "bedrock", "base_url": mock[0]}, "limits": {"takeover_seconds": 2}}


@pytest.fixture(scope="module")
def quotas():
    """The emulator has no Service Quotas."""

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            self.rfile.read(int(self.headers["content-length"]))
            self.send_response(200)
            self.end_headers()
            self.wfile.write(b'{"Quota": {"Value": 6}}')

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.05], daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


@pytest.fixture
def operator(stage, quotas):
    def run(*arguments, **variables):
        variables |= {"AWS_ENDPOINT_URL_SERVICE_QUOTAS": quotas}
        return forgehand(shell(stage.stack.emulator, **variables), stage.stack.folder.parent, *arguments)

    return run


@pytest.fixture
def admin(stage):
    return {"FORGEHAND_ADMIN_TOKEN": stage.gitea.token(ADMIN), "FORGEHAND_TOKEN": stage.stack.token}


def verdicts(said):
    return {about: verdict for verdict, about in re.findall(r"^(ok|note|FAIL) +([^:]+):", said, re.MULTILINE)}


def test_the_smoke_test_takes_a_run_through_two_workers_and_a_lapsed_takeover(stage, repository, operator, admin, mock):
    repository.agent.on(PLAN, answer(plan="Add the file."))
    _, said = operator("doctor", "--smoke", repository.name, **admin)
    found = verdicts(said)
    smoke = {about: verdict for about, verdict in found.items() if about.startswith("smoke")}
    assert len(smoke) == 5 and "FAIL" not in smoke.values() and smoke["smoke, fresh worker"] == "ok"
    well = ("stack", "secrets", "main, address", "main, smithy", "main, architect", "model", "Fargate quota")
    assert {found[about] for about in well} == {"ok"}
    assert repository.runs()[0]["status"] == "cancelled"

    assert {model for _, model in mock[1]} == {"global.anthropic.claude-opus-5-6"}
    assert len({key for key, _ in mock[1] if key != "test"}) >= 2, "each job has a session of its own"
    lines = (stage.stack.folder / "functions.log").read_text().splitlines()
    spent = [json.loads(line) for line in lines if '"SpentUsd"' in line]
    assert sum(line["SpentUsd"][0] for line in spent) == pytest.approx(repository.runs()[0]["cost_usd"])
    [alarm] = stage.stack.emulator.client("cloudwatch").describe_alarms(AlarmNames=["forgehand-Spending"])[
        "MetricAlarms"
    ]
    [metric] = spent[0]["_aws"]["CloudWatchMetrics"]
    assert (metric["Namespace"], metric["Metrics"][0]["Name"]) == (alarm["Namespace"], alarm["MetricName"])
    assert [{"Name": name, "Value": spent[0][name]} for name in metric["Dimensions"][0]] == alarm["Dimensions"]


def test_the_doctor_names_each_fix(stage, repository, operator, admin):
    repository.set_webhook(active=False)
    repository.call("DELETE", "/collaborators/architect")
    assert operator("secrets", "push", COORDINATOR_TOKEN=stage.gitea.token("smithy"))[0] == 0
    try:
        status, said = operator("doctor", repository.name, HOOK_SECRET="another", **admin)
        _, unprivileged = operator("doctor", repository.name)
    finally:
        operator("secrets", "push", COORDINATOR_TOKEN=stage.gitea.token("coordinator"))
    assert status == 1 and "the token is smithy's, not coordinator's" in said
    assert f"forgehand setup-repo {repository.name}` to give architect write access" in said and "turned off" in said
    assert "other values for HOOK_SECRET" in said and "Set `alarms.email`" in said
    assert "architect cannot write to it" in unprivileged and verdicts(unprivileged)["main, repositories"] == "note"


def test_dead_letters_are_listed_and_replayed_and_those_that_fail_again_stay(stage, repository, operator):
    repository.set_webhook(active=False)
    began, issue = time.time() - 2, repository.issue()
    subject = {"connector": "main", "repository": repository.name, "kind": "issue", "number": issue.number}
    hint = {
        "detail-type": "hint",
        "detail": {"kind": "issue.assigned", "subject": subject, "delivery": "d1", "at": began},
    }
    sweep = {"detail-type": "Scheduled Event", "time": datetime.now(UTC).isoformat(), "detail": {}}
    schedule = {"project": "gone", "scheduled": "2027-01-04T08:00:00Z"}
    failed = {"requestContext": {"condition": "RetriesExhausted"}, "responsePayload": {"errorMessage": "It was down"}}
    for body in (failed | {"requestPayload": hint}, sweep, sweep, {"Payload": json.dumps(schedule)}):
        stage.stack.emulator.client("sqs").send_message(
            QueueUrl=stage.stack.outputs["DeadLetters"], MessageBody=json.dumps(body)
        )

    status, said = operator("dead-letters")
    assert status == 0 and len(said.splitlines()) == 4 and "delivery d1: 'It was down'" in said
    status, said = operator("dead-letters", "--replay")
    assert status == 1 and said.count(": handled") == 3
    issue.reaches("approval")
    [left] = operator("dead-letters", "--discard")[1].splitlines()
    assert "the schedule of gone" in left
    assert operator("dead-letters") == (0, "There are no dead letters.\n")


def test_a_run_at_a_gate_outlives_an_update_by_the_real_cdk(stage, repository):
    issue, folder, variables = repository.planned(), stage.stack.folder.parent, shell(stage.stack.emulator)
    (folder / "next.yml").write_text((folder / "forgehand.yml").read_text() + "workflow: {plan-approved-label: Go}\n")
    emulator, app = stage.stack.emulator, ["--app", f"{sys.executable} -m forgehand_infra"]
    # The local stack made the CDK's bucket by itself.
    s3, assets = emulator.client("s3"), "cdk-hnb659fds-assets-000000000000-us-east-1"
    for found in s3.list_objects_v2(Bucket=assets)["Contents"]:
        s3.delete_object(Bucket=assets, Key=found["Key"])
    s3.delete_bucket(Bucket=assets)
    assert cdk(variables, folder, "bootstrap", "aws://000000000000/us-east-1")[0] == 0
    context = ["--context", "config=next.yml", "--context", f"local_url={stage.stack.url}"]
    assert cdk(variables, folder, "deploy", "--require-approval=never", *app, *context)[0] == 0
    assert (
        emulator.client("cloudformation").describe_stacks(StackName="forgehand")["Stacks"][0]["StackStatus"]
        == "UPDATE_COMPLETE"
    )

    issue.label("Go")
    issue.reaches("watch")
    assert repository.read("greeting.txt", issue.pull().branch) == "hello\n"
    assert len(repository.agent.turns(PLAN)) == len(issue.said("Greet the world.")) == 1
