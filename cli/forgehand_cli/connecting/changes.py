"""What a repository still needs. Looking changes nothing, and what is there is left alone."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property, partial

from forgehand.config import repository as own_settings
from forgehand.config.reading import read
from forgehand.context import context_name
from forgehand.errors import Problem
from forgehand.forges.errors import NotFound
from forgehand.forges.forge import Forge
from forgehand.workflows.catalog import Catalog
from forgehand_cli.connecting.admin import Access, Admin

_APPROVAL_COLOR, _ACTOR_COLOR = "2e8b57", "5b6b7b"


def approval_labels(catalog: Catalog) -> list[str]:
    ways = [workflow.approved_by for workflow in catalog.workflows.values()]
    ways += filter(None, (step.approved_by for each in catalog.workflows.values() for step in each.steps.values()))
    return list({way.label.lower(): way.label for way in ways if way.label}.values())


@dataclass(frozen=True)
class Change:
    what: str
    """In the imperative."""
    make: Callable[[], None]


@dataclass(frozen=True)
class Wanted:
    access: Access
    address: str
    """Of the connector's webhook."""
    approval_labels: list[str]
    new_secret: bool = False
    """Writes the webhook anew even if nothing looks wrong with it."""

    @cached_property
    def _admin(self) -> Admin:
        return self.access.admin()

    @cached_property
    def _forge(self) -> Forge:
        return self.access.forge()

    def changes(self, repository: str) -> list[Change]:
        """The webhook comes last, so that no event arrives before the actors can act on it."""
        return [*self._access(repository), *self._labels(repository), *self._webhook(repository)]

    def context_of(self, repository: str) -> str:
        content = self._forge.read_file(
            repository, self._forge.repository(repository).default_branch, own_settings.PATH
        )
        settings = read(f"{repository}/{own_settings.PATH}", content or b"", own_settings.RepositorySettings)
        name = context_name(repository, settings.context)
        if not self.access.connector.serves(name):
            raise Problem(f"Its context repository {name} is not served. Add it to the connector's repositories.")
        return name

    def context_changes(self, name: str) -> list[Change]:
        try:
            self._forge.repository(name)
        except NotFound:
            return [Change("create it as a private context repository, and connect it", partial(self._create, name))]
        return self.changes(name)

    def _create(self, name: str) -> None:
        self._admin.create_repository(name)
        for change in self.changes(name):
            change.make()

    def _access(self, repository: str) -> Iterator[Change]:
        for actor in self.access.connector.actors.values():
            if not self._admin.has_access(repository, actor):
                yield Change(f"give {actor.username} write access", partial(self._admin.give_access, repository, actor))

    def _labels(self, repository: str) -> Iterator[Change]:
        present = {label.lower() for label in self._admin.labels(repository)}
        wanted = dict.fromkeys(self.approval_labels, (_APPROVAL_COLOR, "Approves what Forgehand has asked about"))
        for name in self.access.connector.actors:
            wanted[self.access.connector.label_of(name)] = (_ACTOR_COLOR, f"Hands this to Forgehand's {name}")
        for label, look in wanted.items():
            if label.lower() not in present:
                yield Change(f"create the label {label}", partial(self._admin.create_label, repository, label, *look))

    def _webhook(self, repository: str) -> Iterator[Change]:
        present = self._admin.webhook(repository, self.address)

        def put() -> None:
            secret = self.access.read_secret(self.access.connector.webhook_secret)
            self._admin.put_webhook(repository, self.address, secret, present)

        if not present:
            yield Change(f"send webhooks to {self.address}", put)
        elif present.fault:
            yield Change(f"repair the webhook, which {present.fault}", put)
        elif self.new_secret:
            yield Change("give the webhook the current secret", put)
