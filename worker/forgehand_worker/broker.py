"""The worker's side of the broker, and of the storage that the broker gives links to."""

import asyncio
import secrets
from collections.abc import Awaitable, Callable
from typing import IO, Any

import httpx
from pydantic import BaseModel

from forgehand import jobs
from forgehand_worker.failures import CutShort, Dismissed, Failed
from forgehand_worker.uploads import request_with

_TRIES = 25
_SPARE_SECONDS = 1
_SILENCE_SECONDS = 30


class Broker:
    def __init__(self, http: httpx.AsyncClient, url: str, worker: str) -> None:
        self._http = http
        self._url = url
        self._authorization = f"Bearer {worker}.{secrets.token_urlsafe(32)}"

    async def hello(self, ticket: str) -> None:
        await self._call("hello", jobs.Hello(ticket=ticket))

    async def await_assignment(self, ticket: str) -> jobs.Assignment:
        """For a spare, which has no run yet."""
        while not (assignment := jobs.Assignment(**await self._call("spare", jobs.Hello(ticket=ticket)))).worker:
            await asyncio.sleep(_SPARE_SECONDS)
        return assignment

    async def next(self, idle_seconds: float) -> jobs.Next:
        return jobs.Next.model_validate(await self._call("next", jobs.Idle(seconds=idle_seconds)))

    async def progress(self, report: jobs.Progress) -> jobs.Orders:
        return jobs.Orders.model_validate(await self._call("progress", report))

    async def finish(self, report: jobs.Finished) -> None:
        await self._call("finish", report)

    async def git_authorization(self, job: str, checkout: jobs.Checkout, write: bool) -> str:
        return jobs.Grant(
            **await self._call("git", jobs.GitRequest(job=job, folder=checkout.folder, write=write))
        ).value

    async def model_access(self, job: str) -> jobs.ModelAccess:
        return jobs.ModelAccess.model_validate(await self._call("model", jobs.ModelRequest(job=job)))

    async def upload(self, name: str, file: IO[bytes]) -> None:
        url = await self._link(name, write=True)
        response = await _persist(lambda: self._http.send(request_with(file, "PUT", url, {}, _SILENCE_SECONDS)))
        if not response.is_success:
            raise Failed(f"S3 answered {response.status_code} to storing {name}.")

    async def download(self, name: str, file: IO[bytes]) -> bool:
        """False if nothing is stored under the name."""

        async def fetch() -> httpx.Response:
            file.seek(0)
            file.truncate()
            async with self._http.stream("GET", url) as response:
                async for chunk in response.aiter_bytes():
                    file.write(chunk)
            return response

        url = await self._link(name, write=False)
        response = await _persist(fetch)
        if response.status_code not in (200, 404):
            raise Failed(f"S3 answered {response.status_code} to reading {name}.")
        size = file.tell()
        file.seek(0)
        return response.is_success and size > 0

    async def _link(self, name: str, write: bool) -> str:
        return jobs.Grant(**await self._call("link", jobs.LinkRequest(name=name, write=write))).value

    async def _call(self, operation: str, request: BaseModel) -> Any:
        headers = {"authorization": self._authorization, "content-type": "application/json"}
        body = request.model_dump_json()
        response = await _persist(lambda: self._http.post(f"{self._url}/{operation}", content=body, headers=headers))
        if response.status_code == 401:
            raise Dismissed
        if response.status_code == 409:
            raise CutShort("interrupted")
        if not response.is_success:
            raise Failed(response.json()["message"])
        return response.json()


async def _persist(send: Callable[[], Awaitable[httpx.Response]]) -> httpx.Response:
    """Every request here is safe to repeat. After some minutes of silence the sweeper has replaced this worker."""
    for attempt in range(_TRIES):
        try:
            response = await send()
            if not response.is_server_error and response.status_code != 429:
                return response
        except httpx.TransportError:
            pass
        await asyncio.sleep(min(0.1 * 2**attempt, 10))
    raise Dismissed
