"""Runs the CDK's own command on Forgehand's app, wherever Forgehand is installed."""

import os
import shlex
import subprocess
import sys
import tempfile
from pathlib import Path

from forgehand.errors import Problem
from forgehand_cli import children, programs
from forgehand_cli.account import Account

_FOR_DEPLOYING = ("AWS_", "CDK_", "DOCKER_", "BUILDX_", "XDG_RUNTIME_DIR", "TERM")


def cdk(account: Account, config: Path, *arguments: str) -> None:
    """In an empty folder, so that no other project's cdk.json applies."""
    app = ["--app", shlex.join([sys.executable, "-m", "forgehand_infra"]), "--context", f"config={config.resolve()}"]
    region = {"AWS_REGION": account.region, "AWS_DEFAULT_REGION": account.region}
    variables = deploy_environment() | region | programs.QUIET_CDK | {"PATH": programs.node_path()}
    with tempfile.TemporaryDirectory() as folder:
        if subprocess.run([str(programs.node_tool("cdk")), *arguments, *app], cwd=folder, env=variables).returncode:
            raise Problem(f"`cdk {arguments[0]}` failed, as it says above. Mend the cause and run this again.")


def deploy_environment() -> dict[str, str]:
    """The forges' tokens and the model's key stay out of it."""
    return children.download_environment() | {n: v for n, v in os.environ.items() if n.startswith(_FOR_DEPLOYING)}
