"""How long things take to start: functions, workers and the local stack."""

import hmac
import json
import os
import signal
import subprocess
import sys
import time
from statistics import median

import pytest
from uv import find_uv_bin

from forgehand.runs.state import State
from forgehand.workers.slot import change_slot, digest
from forgehand.workflows.compiler import shape_of
from forgehand_cli import children
from forgehand_cli.demo.stage import SCRIPTED_KEY, scripted, write_settings
from forgehand_infra import bundles
from tests.support.agent import PLAN
from tests.support.spares import ALWAYS_ONE, spare_tasks

BARE = """
import boto3, os
entry = {"EventBusName": "forgehand", "Source": "bench", "DetailType": "bench", "Detail": "{}"}
assert not boto3.client("events").put_events(Entries=[entry])["FailedEntryCount"]
os._exit(0)
"""
HANDLER = """
import json, os, sys
from forgehand_functions.{name} import handler
answer = handler(json.loads(sys.argv[1]), None)
assert (answer or {{}}).get("statusCode", 200) in (200, 202), answer
os._exit(0)
"""
ROUNDS = 15


def http_event(path, headers, body="", method="POST", **parameters):
    context = {"http": {"method": method, "path": path}, "stage": "$default"}
    return {"rawPath": path, "headers": headers, "body": body, "pathParameters": parameters, "requestContext": context}


def as_in_lambda(folder, catalog):
    """A path with boto3, the layer and the handlers, and nothing else that a library might import if it found it."""
    pins = bundles.package("forgehand_infra") / "layer-requirements.txt"
    install = [find_uv_bin(), "pip", "install", "--quiet", "--compile-bytecode", "--python", sys.executable]
    subprocess.run(
        [*install, "--target", folder, "--requirement", pins, "boto3"], env=children.download_environment(), check=True
    )
    return os.pathsep.join(map(str, [folder, bundles.layer(local=True) / "python", bundles.functions(catalog)]))


def first_requests(stage, instance, issue, run):
    """For each function, a request of the kind that it mostly gets, and that it carries out to the end."""
    about = {"action": "assigned", "issue": issue.call("GET"), "repository": {"full_name": run.subject.repository}}
    assignment = json.dumps(about | {"sender": {"login": "maintainer"}})
    signature = hmac.new(stage.webhook_secret.encode(), assignment.encode(), "sha256").hexdigest()
    signed = {"x-gitea-signature": signature, "x-gitea-event-type": "issue_assign"}
    token = "x" * 32
    slot = change_slot(instance, run.id, lambda slot: slot.set(token=digest(token), task=None))
    as_worker = {"authorization": f"Bearer {run.id}-{slot.generation}.{token}"}
    shape = shape_of(instance.catalog.workflow(run.workflow))
    hint = {"kind": "issue.commented", "subject": vars(run.subject), "delivery": "", "at": time.time()}
    return {
        "broker": http_event("", as_worker, '{"name": "sessions/main", "write": false}', operation="link"),
        "webhook": http_event("", signed, assignment, connector="main"),
        "router": {"detail": hint},
        "step": {"step": run.step, "shape": shape, "state": State.of(run).model_dump(), "token": "none"},
        "api": http_event("/api/runs", {"authorization": f"Bearer {stage.stack.token}"}, method="GET"),
        "sweeper": {"detail": {"run": run.id}},
    }


def bench_cold_functions(stage, repository, instance, figure, tmp_path):
    """A new process for each: the interpreter, the imports and a first request that reaches AWS.

    Lambda does not wait for the interpreter to shut down, and so neither script does.
    """
    issue = repository.planned()
    run = instance.runs.get(issue.run()["id"])
    events = first_requests(stage, instance, issue, run)
    functions = stage.stack.emulator.client("lambda").list_functions()["Functions"]
    [api] = [function for function in functions if ".api." in function["Handler"]]
    variables = children.environment(
        **api["Environment"]["Variables"],
        **dict.fromkeys(["AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY"], "test"),
        **dict.fromkeys(["AWS_REGION", "AWS_DEFAULT_REGION"], "us-east-1"),
        AWS_ENDPOINT_URL=stage.stack.emulator.url,
        PYTHONPATH=as_in_lambda(tmp_path, instance.catalog.to_json()),
        LAMBDA_TASK_ROOT=str(bundles.functions(instance.catalog.to_json())),
    )

    def seconds(*arguments):
        began = time.monotonic()
        subprocess.run([sys.executable, "-S", "-c", *arguments], env=variables, check=True, stdout=subprocess.DEVNULL)
        return time.monotonic() - began

    for name, event in events.items():
        rounds = [(seconds(HANDLER.format(name=name), json.dumps(event)), seconds(BARE)) for _ in range(ROUNDS)]
        ours, bare = map(median, zip(*rounds, strict=True))
        figure(f"Cold start of the {name} function", ours, baseline=bare, target="1.5" if name == "webhook" else "2.5")


@pytest.mark.parametrize("settings", [{"worker": {"spare_workers": ALWAYS_ONE}}])
def bench_a_spare_hides_fargates_start(stage, repository, figure, monkeypatch):
    runner, first_seen = stage.stack.runner, {}
    repository.until(lambda: spare_tasks(stage))
    wanted = runner._wanted

    def after_45_seconds():
        return {
            arn for arn in wanted() if arn in runner.tasks or time.time() - first_seen.setdefault(arn, time.time()) > 45
        }

    monkeypatch.setattr(runner, "_wanted", after_45_seconds)
    time.sleep(3)
    seconds = []
    for turn in range(2):
        began = time.time()
        repository.issue()
        seconds.append(repository.until(lambda n=turn: repository.agent.turns(PLAN)[n:], 90)[0].at - began)
    name = "Assignment to first model request with a spare, against none, when a task takes 45 s to start"
    figure(name, seconds[0], baseline=seconds[1], target="under 5 s")


def bench_up(stages, gitea, model_url, tmp_path, figure):
    stages.stop()
    config, secrets = write_settings(gitea, tmp_path, {"model": scripted(model_url)})
    command = [sys.executable, "-m", "forgehand_cli", "up", "--config", config, "--dir", tmp_path / "up"]
    command += ["--port", str(children.free_port())]
    seconds = []
    for _ in range(2):
        began = time.monotonic()
        process = children.spawn(command, children.environment(**secrets, **SCRIPTED_KEY), tmp_path / "up.log")
        children.wait_until((tmp_path / "up/instance.json").exists, "the stack")
        seconds.append(time.monotonic() - began)
        process.send_signal(signal.SIGTERM)
        assert process.wait(30) == 0
    figure("A second `forgehand up`, against the first", seconds[1], baseline=seconds[0], target="under 10 s")
