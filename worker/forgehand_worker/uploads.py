"""Sends a file as a request's body, without holding it in memory."""

import os
from collections.abc import AsyncIterator, Mapping
from typing import IO

import httpx

_CHUNK = 1024 * 1024


def request_with(file: IO[bytes], method: str, url: str, headers: Mapping[str, str], seconds: float) -> httpx.Request:
    """`seconds` is the longest silence."""

    async def chunks() -> AsyncIterator[bytes]:
        file.seek(0)
        while chunk := file.read(_CHUNK):
            yield chunk

    sized = {**headers, "content-length": str(file.seek(0, os.SEEK_END))}
    timeout = httpx.Timeout(seconds, connect=10).as_dict()
    return httpx.Request(method, url, headers=sized, content=chunks(), extensions={"timeout": timeout})
