"""Chooses how the local agent is confined: as well as this machine allows, and never less without saying so."""

import os
import subprocess
import sys
import tempfile
from contextlib import suppress

import typer

from forgehand.errors import Problem
from forgehand_cli import children, programs
from forgehand_worker.confinement.sandbox import NOBODY, as_user

_AS_YOU = "The agent is not confined: its commands run as you, with your files in reach."
_AS_NOBODY = "The agent is only partly confined: it runs as `nobody`, with this machine's ports in reach."
_REFUSAL = (
    "The agent cannot be confined here: that takes Linux, bubblewrap and user namespaces. "
    "To let a real model run commands as you, with your files in reach, pass --no-sandbox."
)


def confinement(no_sandbox: bool, local_model: bool, is_scripted: bool | None) -> dict[str, str]:
    """The workers' variables. `is_scripted` is None if unknown: a local model may be a gateway to a real one."""
    if not no_sandbox:
        if bubblewrap := programs.bubblewrap():
            return {"FORGEHAND_SANDBOX": "namespaces", "FORGEHAND_BUBBLEWRAP": bubblewrap}
        if is_scripted is None:
            is_scripted = local_model and _passes_for_scripted()
        if not is_scripted:
            raise Problem(_REFUSAL)
    as_nobody = not no_sandbox and _nobody_can_work()
    print(_AS_NOBODY if as_nobody else _AS_YOU, file=sys.stderr)
    return {"FORGEHAND_SANDBOX": "nobody" if as_nobody else "none"}


def _passes_for_scripted() -> bool:
    """Only a person can tell. With none to ask this is a test or a CI job, which brings a script."""
    question = "The agent cannot be confined here. Are the answers of the model on this machine scripted?"
    return not _has_a_person() or typer.confirm(question, err=True)


def _has_a_person() -> bool:
    """A job in the background has the terminal too, but would be stopped for reading it."""
    with suppress(OSError):
        return os.isatty(2) and os.tcgetpgrp(0) == os.getpgrp()
    return False


def _nobody_can_work() -> bool:
    """That takes root, and neither the temporary folder nor the tools may lie in a private folder."""
    trial = ["/bin/sh", "-ec", 'cd "$0"; git --version; python3 --version', tempfile.gettempdir()]
    with suppress(FileNotFoundError):
        return subprocess.run(as_user(NOBODY, trial), env=children.environment(), capture_output=True).returncode == 0
    return False
