"""From settings to a working instance. All that can be checked is checked before anything is changed."""

import os
import re
import shutil
import subprocess
from collections.abc import Mapping
from pathlib import Path

import typer

from forgehand.api.sign_in import OPERATORS
from forgehand.config.settings import Settings
from forgehand.errors import Problem
from forgehand_cli import secrets
from forgehand_cli.account import Account, explained
from forgehand_cli.operating.cdk import cdk, deploy_environment
from forgehand_infra.bundles import package

_BOOTSTRAP_STACK = "CDKToolkit"


def deploy(account: Account, config: Path, settings: Settings, variables: Mapping[str, str], ask: bool) -> None:
    typer.echo(f"Deploying {settings.name} to the account {account.number} in {account.region}.")
    bundles = secrets.to_push(settings, variables, account)
    if not all(profile.image for profile in settings.worker.profiles()):
        _must_build_images()
    if not account.outputs_of(_BOOTSTRAP_STACK):
        if ask:
            typer.confirm("The CDK needs a bucket and roles of its own in this region. Create them?", abort=True)
        cdk(account, config, "bootstrap", f"aws://{account.number}/{account.region}")
    cdk(account, config, "deploy", f"--require-approval={'broadening' if ask else 'never'}")
    secrets.push(account.client("secretsmanager"), bundles)


def invite(account: Account, email: str) -> bool:
    """Makes the person an operator. True if they are new, and so get a mail with their first password."""
    users = account.client("cognito-idp")
    user = {"UserPoolId": account.outputs["UserPool"], "Username": email}
    attributes = [{"Name": "email", "Value": email}, {"Name": "email_verified", "Value": "true"}]
    with explained(f"invite {email}"):
        try:
            is_new = bool(users.admin_create_user(**user, UserAttributes=attributes, DesiredDeliveryMediums=["EMAIL"]))
        except users.exceptions.UsernameExistsException:
            is_new = False
        users.admin_add_user_to_group(**user, GroupName=OPERATORS)
    return is_new


def _must_build_images() -> None:
    otherwise = "Or name a ready image as `worker.image` in the settings."
    if not (docker := shutil.which(os.environ.get("CDK_DOCKER", "docker"))):
        raise Problem(
            f"The worker's image is built with Docker. Install it, or name another in CDK_DOCKER. {otherwise}"
        )
    base = re.findall(r"^FROM (\S+)", (package("forgehand_worker") / "Dockerfile").read_text(), re.MULTILINE)[-1]
    trial = [docker, "run", "--rm", "--platform=linux/arm64", base, "true"]
    if (ended := subprocess.run(trial, env=deploy_environment(), capture_output=True, text=True)).returncode:
        raise Problem(
            f"Docker cannot run an arm64 image here: {ended.stderr.strip()[-300:]}\n"
            f"Start Docker; on x86 Linux, also install the package qemu-user-static. {otherwise}"
        )
