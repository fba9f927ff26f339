"""What differs between the providers of models. Each is a module here with `connect(access)`."""

from collections.abc import Callable, Iterator, Mapping
from importlib import import_module
from typing import Any, Protocol

import httpx

from forgehand.jobs import ModelAccess


class Upstream(Protocol):
    def environment(self, url: str, token: str) -> dict[str, str]:
        """Points the harness at the proxy."""

    def request(
        self, path: str, query: str, headers: Mapping[str, str], body: bytes
    ) -> tuple[httpx.Request, str] | None:
        """The request with our credential, and the model's name; None for what the agent may not ask."""

    def stream_reader(self) -> Callable[[bytes], Iterator[dict[str, Any]]]:
        """Gives the events that each further chunk of a streamed answer completes."""


def upstream_for(access: ModelAccess) -> Upstream:
    upstream: Upstream = import_module(f"{__package__}.{access.provider}").connect(access)
    return upstream
