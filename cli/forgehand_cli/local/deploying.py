"""Synthesizes the CDK app and deploys it to the emulator. Nothing is done again while nothing has changed."""

import io
import json
import subprocess
import sys
import zipfile
from contextlib import suppress
from pathlib import Path
from typing import Any

from botocore.exceptions import ClientError

from forgehand.errors import Problem
from forgehand.workflows.catalog import Catalog
from forgehand_cli import children, programs
from forgehand_cli.local.emulator import ACCOUNT, REGION, Emulator
from forgehand_infra.bundles import package
from forgehand_infra.cache import cached, fingerprint

_ASSETS = f"cdk-hnb659fds-assets-{ACCOUNT}-{REGION}"


def synthesize(config: Path, catalog: Catalog, local_url: str) -> Path:
    def build(folder: Path) -> None:
        context = json.dumps({"config": str(config.resolve()), "local_url": local_url})
        variables = children.environment(
            PATH=programs.node_path(), HOME=str(Path.home()), CDK_OUTDIR=str(folder), CDK_CONTEXT_JSON=context
        )
        ended = subprocess.run([sys.executable, "-m", "forgehand_infra"], env=variables, capture_output=True, text=True)
        if ended.returncode:
            raise Problem(f"The stack could not be synthesized:\n{ended.stderr[-3000:]}")

    code = (package(name) for name in ("forgehand", "forgehand_functions", "forgehand_infra"))
    return cached("assemblies", fingerprint(*code, catalog.to_json(), local_url, sys.version), build)


def deploy(emulator: Emulator, assembly: Path, name: str) -> dict[str, str]:
    """The stack's outputs."""
    stacks = emulator.client("cloudformation")
    present = _describe(stacks, name)
    tags = [{"Key": "assembly", "Value": assembly.name}]
    if not present or present.get("Tags") != tags:
        _upload_assets(emulator, assembly, name)
        template = json.loads((assembly / f"{name}.template.json").read_bytes())
        # The emulator has no bootstrap stack to check the version of.
        del template["Parameters"]["BootstrapVersion"]
        template.pop("Rules", None)
        emulator.client("s3").put_object(Bucket=_ASSETS, Key="template.json", Body=json.dumps(template))
        change = stacks.update_stack if present else stacks.create_stack
        change(
            StackName=name,
            TemplateURL=f"{emulator.url}/{_ASSETS}/template.json",
            Capabilities=["CAPABILITY_IAM"],
            Tags=tags,
        )
    stack = children.wait_until(lambda: _finished(stacks, name), "the emulator to deploy the stack")
    if stack["StackStatus"] not in ("CREATE_COMPLETE", "UPDATE_COMPLETE"):
        events = stacks.describe_stack_events(StackName=name)["StackEvents"]
        reasons = {event.get("ResourceStatusReason", "") for event in events if "FAILED" in event["ResourceStatus"]}
        raise Problem(f"The emulator could not deploy the stack: {' '.join(reasons)}")
    return {output["OutputKey"]: output["OutputValue"] for output in stack["Outputs"]}


def _describe(stacks: Any, name: str) -> Any:
    with suppress(ClientError):
        return stacks.describe_stacks(StackName=name)["Stacks"][0]
    return None


def _finished(stacks: Any, name: str) -> Any:
    stack = _describe(stacks, name)
    return None if stack["StackStatus"].endswith("IN_PROGRESS") else stack


def _upload_assets(emulator: Emulator, assembly: Path, name: str) -> None:
    s3 = emulator.client("s3")
    s3.create_bucket(Bucket=_ASSETS)
    for asset in json.loads((assembly / f"{name}.assets.json").read_bytes())["files"].values():
        source = assembly / asset["source"]["path"]
        content = _zipped(source) if source.is_dir() else source.read_bytes()
        s3.put_object(Bucket=_ASSETS, Key=next(iter(asset["destinations"].values()))["objectKey"], Body=content)


def _zipped(folder: Path) -> bytes:
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        for path in folder.rglob("*"):
            archive.write(path, path.relative_to(folder))
    return content.getvalue()
