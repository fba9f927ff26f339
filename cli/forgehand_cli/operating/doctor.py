"""Checks all that an instance needs, in the order in which it is set up."""

from collections.abc import Iterator, Mapping
from functools import partial
from pathlib import Path

from forgehand.config.settings import Settings
from forgehand.errors import Problem
from forgehand.storage.secrets import connector_bundle
from forgehand.workflows.loading import load_catalog
from forgehand_cli import secrets
from forgehand_cli.account import Account
from forgehand_cli.client import Client
from forgehand_cli.connecting.address import webhook_address
from forgehand_cli.connecting.admin import TOKEN_VARIABLE, Access
from forgehand_cli.connecting.changes import Wanted, approval_labels
from forgehand_cli.connecting.finding import connector_for
from forgehand_cli.login import Login
from forgehand_cli.operating.account_checks import check_account
from forgehand_cli.operating.findings import Finding, Note, check
from forgehand_cli.operating.forge_checks import check_connector
from forgehand_cli.operating.model_check import model_answers
from forgehand_cli.operating.smoke import Smoke


class Doctor:
    """A deployed instance is checked with the secrets that are stored there; a local one with this shell's."""

    def __init__(self, config: Path, variables: Mapping[str, str], local_url: str | None) -> None:
        self._catalog = load_catalog(config)
        self._settings, self._variables, self._local_url = self._catalog.settings, variables, local_url
        self._account = None if local_url else Account(self._settings.name)
        self._read = secrets.reader(self._settings, variables if local_url else {}, self._account)

    def examine(self, connector: str | None, repositories: list[str]) -> Iterator[Finding]:
        settings = self._settings
        names = [connector_for(settings, connector)] if connector or repositories else list(settings.connectors)
        yield Finding("ok", "settings", f"they give the workflows {', '.join(self._catalog.workflows)}.")
        url = self._account.outputs["Webhooks"] if self._account else self._local_url
        yield check("secrets", lambda: _all_there(settings, self._read, self._variables))
        for name in names:
            # The token belongs to one forge, and must not be sent to the others.
            access = self._access(name, with_token=len(names) == 1)
            wanted = Wanted(access, webhook_address(settings, name, url), approval_labels(self._catalog))
            yield from check_connector(wanted, repositories)
        yield check("model", lambda: model_answers(settings.model, self._read, self._account))
        if self._account:
            yield from check_account(self._account, self._catalog)

    def smoke(self, connector: str | None, repositories: list[str]) -> Smoke:
        if not self._account or len(repositories) != 1:
            raise Problem("--smoke opens an issue for the deployed instance. Name one repository, and no --local.")
        access = self._access(connector_for(self._settings, connector), with_token=True)
        if not access.token:
            raise Problem(f"--smoke opens an issue as you. Set {TOKEN_VARIABLE} to a token of yours.")
        if "smithy" not in access.connector.actors:
            raise Problem(f"--smoke needs the actor smithy. Add it to the connector {access.name}.")
        url, token = self._account.outputs["Dashboard"], self._variables.get("FORGEHAND_TOKEN", "").strip()
        api = Client(url, (lambda: token) if token else Login(url).token)
        return Smoke(self._account, api, access.forge(), repositories[0], access.connector.label_of("smithy"))

    def _access(self, name: str, with_token: bool) -> Access:
        token = self._variables.get(TOKEN_VARIABLE, "").strip() if with_token else ""
        return Access(name, self._settings.connectors[name], token, partial(self._read, connector_bundle(name)))


def _all_there(settings: Settings, read: secrets.Reader, variables: Mapping[str, str]) -> str:
    values = [(secret.env, read(bundle, secret)) for bundle, each in settings.secrets().items() for secret in each]
    if stale := sorted({name for name, value in values if name and variables.get(name, value).strip() != value}):
        raise Note(f"this shell has other values for {', '.join(stale)}. If they are newer: `forgehand secrets push`.")
    return f"all {len(values)} have a value."
