"""Anthropic's Messages API."""

import json
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from typing import IO, Any

import ijson

from forgehand.jobs import ModelAccess
from forgehand_worker.model.upstream import Onward

_PATHS = ("/v1/messages", "/v1/messages/count_tokens")
_PASSED = ("anthropic-", "content-type", "accept", "user-agent", "x-app", "x-claude-")


@dataclass(frozen=True)
class Anthropic:
    access: ModelAccess

    def environment(self, url: str, token: str) -> dict[str, str]:
        return {"ANTHROPIC_BASE_URL": url, "ANTHROPIC_API_KEY": token}

    def onward(self, path: str, query: str, headers: Mapping[str, str], body: IO[bytes]) -> Onward | None:
        if path not in _PATHS:
            return None
        passed = {
            name: value for name, value in headers.items() if name.startswith(_PASSED) and name != "accept-encoding"
        }
        passed["x-api-key"] = self.access.credentials["api_key"]
        try:
            [model] = ijson.items(body, "model")
        except (ijson.JSONError, ValueError):
            return None
        return Onward(f"{self.access.base_url}{path}?{query}".removesuffix("?"), passed, str(model))

    def stream_reader(self) -> Callable[[bytes], Iterator[dict[str, Any]]]:
        rest = b""

        def read(chunk: bytes) -> Iterator[dict[str, Any]]:
            nonlocal rest
            *lines, rest = (rest + chunk).split(b"\n")
            return (json.loads(line[5:]) for line in lines if line.startswith(b"data:") and b'"usage"' in line)

        return read


connect = Anthropic
