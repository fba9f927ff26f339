"""Brings the local stack up, and down again."""

import fcntl
import ipaddress
import json
from collections.abc import Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import urlsplit

from forgehand.aws import SOURCE
from forgehand.config.settings import Settings
from forgehand.errors import Problem
from forgehand.sweeping import SWEEP
from forgehand.workflows.loading import load_catalog
from forgehand_cli import secrets
from forgehand_cli.client import INSTANCE_FILE
from forgehand_cli.local import deploying, front
from forgehand_cli.local.confining import confinement
from forgehand_cli.local.emulator import Emulator, running_emulator
from forgehand_cli.local.sign_in import Issuer
from forgehand_cli.local.tasks import TaskRunner
from forgehand_infra import site


@dataclass(frozen=True)
class LocalStack:
    settings: Settings
    folder: Path
    url: str
    token: str
    issuer: Issuer
    emulator: Emulator
    outputs: dict[str, str]
    runner: TaskRunner

    @property
    def dashboard(self) -> str:
        return f"{self.url}/#token={self.token}"

    def sweep(self) -> None:
        entry = {"EventBusName": self.settings.name, "Source": SOURCE, "DetailType": SWEEP, "Detail": "{}"}
        self.emulator.client("events").put_events(Entries=[entry])


@contextmanager
def running_stack(
    config: Path,
    folder: Path,
    port: int,
    variables: Mapping[str, str],
    no_sandbox: bool = False,
    is_scripted: bool | None = None,
) -> Iterator[LocalStack]:
    """Of `variables`, only those that the settings name are read."""
    catalog = load_catalog(config)
    settings, folder = catalog.settings, folder.resolve()
    bundles = secrets.bundles_from(settings, variables)
    _refuse_what_needs_an_account(settings)
    sandbox = confinement(no_sandbox, _is_loopback(settings.model.base_url), is_scripted)
    with ExitStack() as parts:
        parts.enter_context(_sole_use(folder))
        listener = parts.enter_context(front.listen(port))
        url = f"http://127.0.0.1:{listener.getsockname()[1]}"
        with ThreadPoolExecutor() as beside:
            assembly = beside.submit(deploying.synthesize, config, catalog, url)
            dashboard = beside.submit(site.built)
            emulator = parts.enter_context(running_emulator(folder))
        outputs = deploying.deploy(emulator, assembly.result(), settings.name)
        secrets.push(emulator.client("secretsmanager"), bundles)
        issuer = Issuer(folder / "signing-key.pem", url, settings.name)
        gateway = f"{emulator.url}/_aws/execute-api/{outputs['ApiId']}/$default"
        parts.enter_context(front.serving(front.front(gateway, issuer, dashboard.result()), listener))
        runner = parts.enter_context(TaskRunner(emulator, outputs["Cluster"], folder / "workers", sandbox).running())
        stack = LocalStack(settings, folder, url, issuer.token("operator"), issuer, emulator, outputs, runner)
        # Executions do not outlive the emulator, and webhooks may have come while it was down.
        stack.sweep()
        (folder / "instance.new").write_text(json.dumps({"url": url, "token": stack.token}))
        (folder / "instance.new").rename(folder / INSTANCE_FILE)
        parts.callback((folder / INSTANCE_FILE).unlink, missing_ok=True)
        yield stack


@contextmanager
def _sole_use(folder: Path) -> Iterator[None]:
    """The folder holds the secrets, so it is the user's alone."""
    folder.mkdir(parents=True, exist_ok=True)
    folder.chmod(0o700)
    with (folder / "lock").open("w") as lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise Problem(f"A stack is already running in {folder}. Stop it, or choose another --dir.") from None
        (folder / INSTANCE_FILE).unlink(missing_ok=True)
        yield


def _refuse_what_needs_an_account(settings: Settings) -> None:
    for secret in (secret for bundle in settings.secrets().values() for secret in bundle if secret.secret):
        raise Problem(f"The local stack cannot read {secret.secret} from Secrets Manager. Write {{env: NAME}} instead.")
    if not settings.model.api_key and not _is_loopback(settings.model.base_url):
        raise Problem("The local stack has no AWS role for Bedrock. Name a Bedrock API key as `model.api_key`.")


def _is_loopback(url: str) -> bool:
    with suppress(ValueError):
        return ipaddress.ip_address(urlsplit(url).hostname or "").is_loopback
    return False
