"""An operator's shell, in which AWS is the emulator."""

import os
import subprocess
import sys
from pathlib import Path

from forgehand_cli import children, programs
from forgehand_cli.local.emulator import REGION

FORGEHAND = Path(sys.executable).with_name("forgehand")


def shell(emulator, **more):
    aws = {
        "AWS_ENDPOINT_URL": emulator.url,
        "AWS_ENDPOINT_URL_S3": emulator.url,
        "AWS_REGION": REGION,
        "AWS_ACCESS_KEY_ID": "test",
        "AWS_SECRET_ACCESS_KEY": "test",
        "AWS_CONFIG_FILE": os.devnull,
        "AWS_SHARED_CREDENTIALS_FILE": os.devnull,
        "AWS_EC2_METADATA_DISABLED": "true",
        "CDK_DOCKER": "no-docker-here",
    }
    return children.download_environment() | aws | more


def forgehand(variables, folder, *arguments, program=FORGEHAND):
    """The exit status, and all that was printed."""
    return _run([program, *arguments], variables, folder)


def cdk(variables, folder, *arguments):
    return _run([sys.executable, "-m", programs.__name__, "cdk", *arguments], variables, folder)


def _run(command, variables, folder):
    streams = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    ended = subprocess.run(command, env=variables, cwd=folder, text=True, **streams)
    print(ended.stdout[-3000:])
    return ended.returncode, ended.stdout
