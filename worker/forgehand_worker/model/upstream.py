"""What differs between the providers of models. Each is a module here with `connect(access)`."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from importlib import import_module
from typing import IO, Any, Protocol

from forgehand.jobs import ModelAccess


@dataclass(frozen=True)
class Onward:
    """Where a request goes, its headers with our credential, and the model that it asks for."""

    url: str
    headers: dict[str, str]
    model: str


class Upstream(Protocol):
    def environment(self, url: str, token: str) -> dict[str, str]:
        """Points the harness at the proxy."""

    def onward(self, path: str, query: str, headers: Mapping[str, str], body: IO[bytes]) -> Onward | None:
        """None for what the agent may not ask."""

    def stream_reader(self) -> Callable[[bytes], Iterator[dict[str, Any]]]:
        """Gives the events that each further chunk of a streamed answer completes."""


def upstream_for(access: ModelAccess) -> Upstream:
    upstream: Upstream = import_module(f"{__package__}.{access.provider}").connect(access)
    return upstream
