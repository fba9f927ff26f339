"""Forgehand as it is installed: outside the checkout, and in Lambda."""

import json
import subprocess
import sys

import httpx
import pytest

from forgehand_cli import children
from forgehand_infra import bundles
from tests.support.operator import cdk, forgehand, shell
from tests.support.packages import PINNED, lambda_path, uv
from tests.support.templates import ROOT

SETTINGS = """\
connectors:
  main:
    provider: gitea
    url: http://127.0.0.1:9
    repositories: [acme/*]
    webhook_secret: {env: HOOK}
    actors:
      smithy: {username: smithy, token: {env: TOKEN}}
model: {base_url: "http://127.0.0.1:9", api_key: {env: KEY}}
"""
SECRETS = {"HOOK": "hook-value", "TOKEN": "token-value", "KEY": "key-value"}


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    """The command, from a wheel, with only the dependencies that the wheel names."""
    folder = tmp_path_factory.mktemp("installed here")
    uv("build", "--wheel", "--python", sys.executable, "--out-dir", folder, ROOT)
    uv("venv", "--python", sys.executable, folder / "venv")
    [wheel] = folder.glob("*.whl")
    uv("pip", "install", "--python", folder / "venv", *PINNED, wheel)
    return folder / "venv/bin/forgehand"


def test_the_wheel_deploys_the_real_stack_with_the_real_cdk(installed, emulator, tmp_path):
    def run(variables, *arguments):
        return forgehand(shell(emulator, **variables), tmp_path, *arguments, program=installed)

    def stored(name):
        return json.loads(emulator.client("secretsmanager").get_secret_value(SecretId=name)["SecretString"])

    (tmp_path / "forgehand.yml").write_text(SETTINGS)
    assert "unset or empty: KEY, TOKEN" in run({"HOOK": "hook-value", "KEY": " "}, "deploy", "--yes")[1]
    assert "built with Docker" in run(SECRETS, "deploy", "--yes")[1]
    assert emulator.client("cloudformation").list_stacks()["StackSummaries"] == []

    (tmp_path / "forgehand.yml").write_text(SETTINGS + "worker: {image: example/worker}\n")
    status, said = run(SECRETS, "deploy", "--yes", "--operator", "ada@example.com")
    assert status == 0 and not any(value in said for value in SECRETS.values())
    stacks = emulator.client("cloudformation")
    outputs = {
        o["OutputKey"]: o["OutputValue"] for o in stacks.describe_stacks(StackName="forgehand")["Stacks"][0]["Outputs"]
    }
    assert f"Webhook:   {outputs['Webhooks']}/main" in said and f"Dashboard: {outputs['Dashboard']}" in said
    assert not any(value in str(stacks.get_template(StackName="forgehand")) for value in SECRETS.values())
    operators = emulator.client("cognito-idp").list_users_in_group(
        UserPoolId=outputs["UserPool"], GroupName="operators"
    )
    assert [user["Username"] for user in operators["Users"]] == ["ada@example.com"]
    assert stored("forgehand/model") == {"KEY": "key-value"}

    assert "HOOK (kept), TOKEN" in run({"TOKEN": "rotated\n"}, "secrets", "push")[1]
    assert stored("forgehand/connectors/main") == {"HOOK": "hook-value", "TOKEN": "rotated"}

    app = f"{sys.executable} -m forgehand_infra"
    assert cdk(shell(emulator), tmp_path, "destroy", "--force", "--app", app)[0] == 0
    assert emulator.client("lambda").list_functions()["Functions"] == []
    assert emulator.client("dynamodb").list_tables()["TableNames"] == [outputs["Table"]]
    emulator.client("s3").head_bucket(Bucket=outputs["Bucket"])


def test_the_wheel_runs_a_local_stack(installed, tmp_path):
    (tmp_path / "forgehand.yml").write_text(SETTINGS)
    variables, ready = children.download_environment() | SECRETS, tmp_path / ".forgehand/instance.json"
    process = children.spawn([installed, "up", "--port=0"], variables, tmp_path / "up.log")
    try:
        children.wait_until(lambda: ready.exists() or process.poll() is not None, "the stack")
        assert ready.exists(), (tmp_path / "up.log").read_text()
        instance = json.loads(ready.read_text())
        with httpx.Client(base_url=instance["url"], trust_env=False, timeout=60) as http:
            assert "<title>Forgehand" in http.get("/").text
            assert http.get("/api/runs", headers={"Authorization": f"Bearer {instance['token']}"}).json()["runs"] == []
    finally:
        children.stop(process)


def test_an_install_from_git_runs_the_demo(installed, tmp_path):
    uv("pip", "install", "--python", installed.parents[1], "--no-deps", "--reinstall", f"git+{ROOT.as_uri()}")
    status, said = forgehand(children.download_environment(), tmp_path, "demo", "--exit", program=installed)
    assert status == 0 and "/pulls/" in said


IMPORT_ALL = """\
import importlib, pkgutil, sys
sys.path[:0] = sys.argv[1:]
import forgehand, forgehand_functions
for package in (forgehand, forgehand_functions):
    for module in pkgutil.walk_packages(package.__path__, package.__name__ + "."):
        importlib.import_module(module.name)
print(*sys.modules["forgehand.instance"].deployed().catalog.workflows)
"""


def test_the_bundles_import_with_nothing_but_the_runtime_beside_them(real, tmp_path):
    [layer] = (
        real.asset(found["Content"]) for name, found in real.of("Lambda::LayerVersion").items() if "Library" in name
    )
    code = real.asset(real.function("step")["Code"])
    assert all(path.read_bytes()[18] == 0xB7 for path in layer.rglob("*.so")), "built for another processor than arm64"
    assert sum(path.stat().st_size for path in layer.rglob("*")) < 100e6
    for source in layer.rglob("*.py"):
        bytecode = (source.parent / f"__pycache__/{source.stem}.cpython-313.pyc").read_bytes()
        assert bytecode[4] == 1, "checked against the source, which a zip gives another time"

    command = [bundles.lambda_python(), "-I", "-S", "-c", IMPORT_ALL, code, *lambda_path(layer, tmp_path)]
    variables = {"LAMBDA_TASK_ROOT": str(code), "AWS_EC2_METADATA_DISABLED": "true"}
    assert b"smithy-development" in subprocess.run(command, env=variables, check=True, stdout=subprocess.PIPE).stdout
