"""A connector is one forge, the repositories served on it and the accounts that the actors use there."""

from typing import Annotated, Literal, Self

from pydantic import AfterValidator, Field, model_validator

from forgehand.config.secret import Secret
from forgehand.config.section import AnyCase, Section, Several
from forgehand.subjects import is_listed

ActorName = AnyCase[Literal["smithy", "architect", "coordinator"]]
Provider = AnyCase[Literal["gitea"]]


def _web_address(url: str) -> str:
    if not url.startswith(("https://", "http://")):
        raise ValueError("an address starts with https://")
    return url.rstrip("/")


WebAddress = Annotated[str, AfterValidator(_web_address)]


class Actor(Section):
    username: str = Field(min_length=1)
    token: Secret
    label: str | None = None
    """A label that starts this actor as an assignment does. The default is the actor's name."""

    def secrets(self) -> list[Secret]:
        return [self.token]


class Connector(Section):
    provider: Provider
    url: WebAddress
    repositories: Several[str] = Field(min_length=1)
    webhook_secret: Secret
    actors: dict[ActorName, Actor] = Field(min_length=1)
    bots: Several[str] = []
    """Other bots whose comments count."""

    @model_validator(mode="after")
    def _an_account_each(self) -> Self:
        if len({actor.username.lower() for actor in self.actors.values()}) < len(self.actors):
            raise ValueError("two actors share a username. Give each its own account")
        return self

    def serves(self, repository: str) -> bool:
        return is_listed(repository, self.repositories)

    def actor_named(self, username: str) -> ActorName | None:
        return next((name for name, actor in self.actors.items() if actor.username.lower() == username.lower()), None)

    def secrets(self) -> list[Secret]:
        return [self.webhook_secret, *(secret for actor in self.actors.values() for secret in actor.secrets())]
