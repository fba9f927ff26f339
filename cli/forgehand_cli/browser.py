"""A page on loopback, to which another site sends the person's browser back."""

import secrets
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread
from typing import Any
from urllib.parse import parse_qsl, urlsplit

from forgehand.errors import Problem


@contextmanager
def callback_page(port: int, state: str, page: Callable[[dict[str, str]], bytes]) -> Iterator[str]:
    """Gives its address. `page` is given the query of each request that knows the `state`."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self) -> None:
            query = dict(parse_qsl(urlsplit(self.path).query))
            if not secrets.compare_digest(query.get("state", "").encode(), state.encode()):
                self.send_error(404)
                return
            self.send_response(200)
            self.send_header("Content-Type", "text/html; charset=utf-8")
            self.end_headers()
            self.wfile.write(page(query))

        def log_message(self, *_: Any) -> None:
            """The request's line holds the code."""

    try:
        server = ThreadingHTTPServer(("127.0.0.1", port), Handler)
    except OSError as error:
        raise Problem(f"Signing in needs the port {port}: {error.strerror}.") from None
    with server:
        Thread(target=server.serve_forever, args=[0.05], daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}/"
        finally:
            server.shutdown()
