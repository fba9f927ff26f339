"""The agent's only way to the model. It adds the credential, meters the cost and cuts off a stream that stalls."""

import asyncio
import hmac
import secrets
import socket
import tempfile
import time
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import aclosing, nullcontext
from typing import IO

import httpx
import uvicorn
from starlette.applications import Starlette
from starlette.requests import Request
from starlette.responses import JSONResponse, Response, StreamingResponse
from starlette.routing import Route

from forgehand.jobs import Job, ModelAccess
from forgehand_worker.failures import CutShort, Dismissed, Failed
from forgehand_worker.model.meter import Meter, Tab
from forgehand_worker.model.upstream import Onward, Upstream, upstream_for
from forgehand_worker.uploads import request_with

_RETURNED = ("content-type", "retry-after", "request-id", "x-should-retry", "x-amzn-errortype")
_OUT_OF_CREDIT = ("credit balance", "usage limit")
_RENEW_SECONDS = 300


class Proxy:
    def __init__(
        self, http: httpx.AsyncClient, listener: socket.socket, url: str, renew: Callable[[str], Awaitable[ModelAccess]]
    ) -> None:
        self.meter = Meter()
        self.token = secrets.token_urlsafe(24)
        self.over_budget = False
        self.unavailable: str | None = None
        """Why the last request failed, if the cause is one that passes."""
        self._http = http
        self._listener = listener
        self._url = url
        self._renew = renew
        self._job = ""
        self._access: ModelAccess | None = None
        self._stall_seconds = 0

    async def serve(self) -> None:
        app = Starlette(routes=[Route("/{path:path}", self._handle, methods=["POST"])])
        server = uvicorn.Server(
            uvicorn.Config(app, log_level="critical", lifespan="off", ws="none", timeout_keep_alive=600)
        )
        # Signals are the supervisor's.
        server.capture_signals = nullcontext  # type: ignore[assignment]
        await server.serve([self._listener])

    def admit(self, job: Job, access: ModelAccess | None) -> None:
        self._job, self._access = job.id, access
        self._stall_seconds = job.stall_seconds
        self.meter.prices = access.prices if access else {}
        self.meter.limit_usd = self.meter.total_usd + job.budget_usd
        self.over_budget, self.unavailable = False, None

    def close(self) -> None:
        self._access = None

    def environment(self) -> dict[str, str]:
        return upstream_for(self._access).environment(self._url, self.token) if self._access else {}

    async def _handle(self, request: Request) -> Response:
        given = request.headers.get("x-api-key") or request.headers.get("authorization", "").removeprefix("Bearer ")
        if not hmac.compare_digest(given.encode(), self.token.encode()) or not (upstream := await self._upstream()):
            return _refusal(403, "This token is not valid now.")
        if self.meter.total_usd >= self.meter.limit_usd:
            self.over_budget = True
            return _refusal(402, "The budget is used up.")
        # A request holds the whole conversation, so it goes through a file.
        with tempfile.TemporaryFile() as body:
            async for chunk in request.stream():
                body.write(chunk)
            body.seek(0)
            if not (onward := upstream.onward(request.url.path, request.url.query, request.headers, body)):
                return _refusal(404, "Only requests for one model's messages are passed on.")
            return await self._pass_on(upstream, onward, body)

    async def _pass_on(self, upstream: Upstream, onward: Onward, body: IO[bytes]) -> Response:
        request = request_with(body, "POST", onward.url, onward.headers, self._stall_seconds)
        try:
            answer = await self._http.send(request, stream=True)
            return await self._answer(upstream, answer, Tab(self.meter, onward.model))
        except httpx.TransportError as error:
            self.unavailable = f"it cannot be reached or does not answer ({type(error).__name__})."
            return JSONResponse({"type": "error", "error": {"type": "api_error", "message": self.unavailable}}, 502)

    async def _upstream(self) -> Upstream | None:
        """None between jobs. A credential is checked when a request begins, so a stream may outlast it."""
        held = self._access
        if held and held.expires_at and held.expires_at - time.time() < _RENEW_SECONDS:
            try:
                renewed = await self._renew(self._job)
            except (CutShort, Dismissed, Failed):
                return None
            if self._access is held:
                self._access = renewed
        return upstream_for(self._access) if self._access else None

    async def _answer(self, upstream: Upstream, answer: httpx.Response, tab: Tab) -> Response:
        headers = {name: answer.headers[name] for name in _RETURNED if name in answer.headers}
        self.unavailable = None
        if answer.is_success and "stream" in headers.get("content-type", ""):
            return StreamingResponse(self._metered(upstream, answer, tab), headers=headers)
        async with aclosing(answer):
            await answer.aread()
        if answer.is_success:
            tab.note(answer.json())
        elif answer.status_code == 429 or answer.is_server_error or any(sign in answer.text for sign in _OUT_OF_CREDIT):
            self.unavailable = f"it answers with status {answer.status_code}."
        return Response(answer.content, answer.status_code, headers)

    async def _metered(self, upstream: Upstream, answer: httpx.Response, tab: Tab) -> AsyncIterator[bytes]:
        read = upstream.stream_reader()
        try:
            async for chunk in answer.aiter_bytes():
                for event in read(chunk):
                    tab.note(event)
                yield chunk
        except httpx.TransportError:
            # The harness asks again when a stream ends early.
            self.unavailable = "its answers stall or break off."
        finally:
            await asyncio.shield(answer.aclose())


def _refusal(status: int, message: str) -> Response:
    error = {"type": "error", "error": {"type": "permission_error", "message": message}}
    return JSONResponse(error, status, {"x-should-retry": "false"})
