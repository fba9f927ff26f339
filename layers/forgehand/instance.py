"""Everything that a function works with: settings, workflows, storage and forges."""

from functools import cache, cached_property

from forgehand.aws import Aws, deployed_catalog, setting
from forgehand.config.connectors import ActorName
from forgehand.config.secret import Secret
from forgehand.errors import Problem
from forgehand.forges.forge import Forge
from forgehand.forges.providers import connect
from forgehand.runs.store import Runs
from forgehand.runs.timeline import Timeline
from forgehand.storage.secrets import connector_bundle, read_secret
from forgehand.storage.table import Table
from forgehand.workflows.catalog import Catalog


class Instance:
    def __init__(self, catalog: Catalog, aws: Aws) -> None:
        self.catalog = catalog
        self.settings = catalog.settings
        self.aws = aws
        self._forges: dict[tuple[str, str], Forge] = {}

    @cached_property
    def table(self) -> Table:
        return Table(self.aws.dynamodb, setting("TABLE"))

    @cached_property
    def runs(self) -> Runs:
        return Runs(self.table)

    @cached_property
    def timeline(self) -> Timeline:
        return Timeline(self.table, self.aws)

    def dashboard_url(self, run_id: str) -> str:
        return f"{setting('DASHBOARD')}/#/runs/{run_id}"

    def secret(self, bundle: str, secret: Secret) -> str:
        return read_secret(self.settings.name, bundle, secret.env, secret.secret)

    def forge(self, connector: str, actor: ActorName | None = None) -> Forge:
        """The forge as this actor sees it, or as the connector's first actor does."""
        settings = self.settings.connectors.get(connector)
        if not settings:
            raise Problem(f"There is no connector {connector}. Add it to forgehand.yml.")
        actor = actor or next(iter(settings.actors))
        if actor not in settings.actors:
            raise Problem(f"The connector {connector} has no actor {actor}. Add it to forgehand.yml.")
        if (connector, actor) not in self._forges:
            self._forges[connector, actor] = connect(
                connector, settings, settings.actors[actor], lambda s: self.secret(connector_bundle(connector), s)
            )
        return self._forges[connector, actor]


@cache
def deployed() -> Instance:
    return Instance(Catalog.model_validate(deployed_catalog()), Aws())
