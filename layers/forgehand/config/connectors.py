"""A connector is one forge, the repositories served on it and the accounts that the actors use there."""

import re
from typing import Annotated, Any, Literal, Self
from urllib.parse import urlsplit

from pydantic import AfterValidator, Field, field_validator, model_validator

from forgehand.config.secret import Secret
from forgehand.config.section import AnyCase, Section, Several, field_name
from forgehand.subjects import is_listed, is_plain

ActorName = AnyCase[Literal["smithy", "architect", "coordinator"]]
Provider = AnyCase[Literal["github", "gitlab", "gitea", "forgejo"]]

HOSTED = {"github": "https://github.com", "gitlab": "https://gitlab.com"}
"""Where a provider is when the connector gives no url."""


def _web_address(url: str) -> str:
    if not url.startswith(("https://", "http://")):
        raise ValueError("an address starts with https://")
    address = urlsplit(url)
    if not address.hostname or address.username or address.query or address.fragment:
        raise ValueError("give the address alone, as in https://git.example.com")
    return url.rstrip("/")


WebAddress = Annotated[str, AfterValidator(_web_address)]


class App(Section):
    """A GitHub App."""

    id: str = Field(min_length=1, coerce_numbers_to_str=True)
    """Its App ID or its client ID."""
    private_key: Secret


class Actor(Section):
    username: str = Field(min_length=1)
    """For an App, the last part of its address; GitHub's `[bot]` is added."""
    token: Secret | None = None
    app: App | None = None
    label: str | None = None
    """A label that starts this actor as an assignment does. The default is the actor's name."""

    @model_validator(mode="after")
    def _one_credential(self) -> Self:
        if bool(self.token) == bool(self.app):
            raise ValueError("give the actor a `token`, or on GitHub an `app`, but not both")
        self.username = self.username.removeprefix("@")
        if self.app:
            self.username = f"{self.username.removesuffix('[bot]')}[bot]"
        return self

    @property
    def credential(self) -> Secret:
        """The token, or the App's private key."""
        credential = self.app.private_key if self.app else self.token
        assert credential
        return credential


class Connector(Section):
    provider: Provider
    url: WebAddress
    """Of the forge's web pages."""
    repositories: Several[str] = Field(min_length=1)
    webhook_secret: Secret
    """On GitLab, the webhook's secret token or its signing token, which starts with `whsec_`."""
    actors: dict[ActorName, Actor] = Field(min_length=1)
    bots: Several[str] = []
    """Other bots whose comments count."""

    implied = ("url",)

    @classmethod
    def shorthand(cls, value: Any) -> Any:
        if not isinstance(value, dict):
            return value
        given = {field_name(key): each for key, each in value.items()}
        hosted = HOSTED.get(str(given.get("provider")).strip().lower())
        return value | {"url": hosted} if hosted and "url" not in given else value

    @model_validator(mode="after")
    def _an_account_each(self) -> Self:
        if len({actor.username.lower() for actor in self.actors.values()}) < len(self.actors):
            raise ValueError("two actors share a username. Give each its own account")
        if self.provider != "github" and any(actor.app for actor in self.actors.values()):
            raise ValueError("only GitHub has Apps. Give each actor a `token`")
        return self

    @field_validator("url")
    @classmethod
    def _not_the_api(cls, url: str) -> str:
        if re.search(r"//api\.github\.com$|/api/v\d$", url, re.IGNORECASE):
            raise ValueError("this is the address of the API. Give that of the forge's web pages")
        return url

    def serves(self, repository: str) -> bool:
        return is_plain(repository) and is_listed(repository, self.repositories)

    def label_of(self, actor: ActorName) -> str:
        return self.actors[actor].label or actor

    def actor_named(self, username: str) -> ActorName | None:
        return next((name for name, actor in self.actors.items() if actor.username.lower() == username.lower()), None)

    def secrets(self) -> list[Secret]:
        return [self.webhook_secret, *(actor.credential for actor in self.actors.values())]
