"""Installs Python packages as a user, or Lambda, has them."""

import os
import subprocess
import sys

from uv import find_uv_bin

from forgehand_cli import children
from forgehand_infra import bundles
from tests.support.templates import ROOT

PINNED = ["--constraint", ROOT / "requirements.txt"]


def uv(*arguments):
    subprocess.run([find_uv_bin(), "--quiet", *arguments], env=children.download_environment(), check=True)


def lambda_path(layer, runtime):
    """The layer's pins for this machine's processor, then the layer itself, then what Lambda's runtime brings."""
    platform = bundles.LAMBDA_PLATFORM.replace("aarch64", os.uname().machine)
    pinned = bundles.dependencies("macos" if sys.platform == "darwin" else platform)
    uv(
        "pip",
        "install",
        "--python",
        bundles.lambda_python(),
        "--target",
        runtime,
        "--compile-bytecode",
        *PINNED,
        "boto3",
    )
    return [pinned / "python", layer / "python", runtime]
