"""Serves on one port the paths that CloudFront and API Gateway serve on AWS."""

import socket
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import httpx
import uvicorn
from starlette.applications import Starlette
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route
from starlette.staticfiles import StaticFiles

from forgehand.errors import Problem
from forgehand_cli.local.sign_in import Issuer
from forgehand_infra import site

_LARGEST_BODY = 6 * 1024 * 1024
_OF_ONE_HOP = {"host", "content-length", "connection", "transfer-encoding", "date", "server", "content-encoding"}
_PAGE_HEADERS = {
    "content-security-policy": site.content_policy(),
    "x-content-type-options": "nosniff",
    "referrer-policy": "no-referrer",
    "cache-control": "no-cache",
}


def listen(port: int) -> socket.socket:
    try:
        listener = socket.create_server(("127.0.0.1", port), backlog=2048)
    except OSError as error:
        raise Problem(f"The port {port} cannot be used: {error.strerror}. Choose another with --port.") from None
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def front(gateway_url: str, issuer: Issuer, dashboard: Path) -> Starlette:
    http = httpx.AsyncClient(timeout=60, trust_env=False)

    async def forward(request: Request) -> Response:
        body = bytearray()
        async for chunk in request.stream():
            body += chunk
            if len(body) > _LARGEST_BODY:
                return JSONResponse({"message": "The body is too large: the limit is 4 MB."}, 413)
        headers = [(name, value) for name, value in request.headers.raw if name.decode() not in _OF_ONE_HOP]
        url = httpx.URL(gateway_url + request.scope["raw_path"].decode(), query=request.scope["query_string"] or None)
        answer = await http.request(request.method, url, headers=headers, content=bytes(body))
        kept = {name: value for name, value in answer.headers.items() if name not in _OF_ONE_HOP}
        return Response(answer.content, answer.status_code, kept)

    files = StaticFiles(directory=dashboard, html=True)

    async def serve(request: Request) -> Response:
        response = await files.get_response(files.get_path(request.scope), request.scope)
        response.headers.update(_PAGE_HEADERS)
        return response

    methods = ["GET", "POST", "DELETE"]
    routes = [Route(f"/{prefix}/{{rest:path}}", forward, methods=methods) for prefix in ("webhooks", "broker", "api")]
    routes += [
        Route("/.well-known/jwks.json", lambda _: JSONResponse(issuer.keys())),
        Route(f"/{site.CONFIG_FILE}", lambda _: JSONResponse({"sign_in": None})),
        Route("/{file:path}", serve),
    ]
    return Starlette(routes=routes)


@contextmanager
def serving(app: Starlette, listener: socket.socket) -> Iterator[None]:
    config = uvicorn.Config(
        app, log_level="critical", lifespan="off", ws="none", timeout_keep_alive=600, timeout_graceful_shutdown=1
    )
    server = uvicorn.Server(config)
    thread = threading.Thread(target=server.run, args=[[listener]], daemon=True)
    thread.start()
    try:
        yield
    finally:
        server.should_exit = True
        thread.join()
