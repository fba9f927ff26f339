"""What the fake forges share: routes, git over HTTP, webhook deliveries, and failures to order."""

import base64
import json
import queue
import re
import threading
import time
import traceback
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any
from urllib.parse import parse_qsl, unquote, urlencode, urlsplit

import httpx

from tests.forges.fakes.git import NO_COMMIT, run_git

_GIT_PATH = re.compile(r"/(.+)\.git/(info/refs|git-upload-pack|git-receive-pack)")


@dataclass
class Call:
    method: str
    path: str
    """Still percent-encoded."""
    query: dict[str, str]
    headers: httpx.Headers
    content: bytes
    route: str = ""
    user: Any = None
    """For the fake to fill in."""
    status: int = 0

    @property
    def body(self):
        return json.loads(self.content) if self.content else {}


@dataclass
class Answer:
    status: int = 200
    body: Any = None
    """Bytes are sent as they are, and anything else as JSON."""
    headers: dict[str, str] = field(default_factory=dict)


class Refusal(Exception):
    def __init__(self, status, body=None, headers=None):
        self.answer = Answer(status, body, headers or {})


@dataclass
class Delivery:
    url: str
    headers: dict[str, str]
    content: bytes
    at: float = field(default_factory=time.time)
    status: int | None = None
    """None until it has been sent, and 0 if nothing answered."""


def route(method, pattern):
    """Marks a method of a fake. `{name}` stands for one segment and `{name*}` for several; both come decoded."""

    def mark(function):
        function.routes = [*getattr(function, "routes", []), (method, pattern)]
        return function

    return mark


class FakeServer:
    """A context manager that answers on loopback, one call at a time."""

    def __init__(self):
        self.calls, self.faults = [], []
        """Every call so far, and the fake's own exceptions, which fail the test."""
        self.lock = threading.RLock()
        self._failures = []
        marked = [each for name in dir(type(self)) if hasattr(each := getattr(type(self), name), "routes")]
        routes = [(method, pattern, function) for function in marked for method, pattern in function.routes]
        routes.sort(key=lambda each: ("*" in each[1], each[1].count("{")))
        self._routes = [(method, pattern, _compiled(pattern), function) for method, pattern, function in routes]
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), type("Handler", (_Handler,), {"fake": self}))
        self.url = f"http://127.0.0.1:{self._server.server_port}"

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=[0.02], daemon=True).start()
        return self

    def __exit__(self, *_):
        self._server.shutdown()
        self._server.server_close()

    def fail(self, answer, times=1, when=lambda call: True, carried_out=False):
        """Gives this answer to the next calls that fit. None hangs up. `carried_out` does the work first."""
        self._failures += [(answer, when, carried_out)] * times

    def answer(self, call):
        with self.lock:
            self.calls.append(call)
            failure = next((failure for failure in self._failures if failure[1](call)), None)
            if failure:
                self._failures.remove(failure)
            answer = self._attempt(call) if not failure or failure[2] else None
            answer = failure[0] if failure else answer
            call.status = answer.status if answer else 0
            return answer

    def _attempt(self, call):
        try:
            return self.dispatch(call)
        except Refusal as refusal:
            return refusal.answer
        except Exception:
            self.faults.append(f"{call.method} {call.path}\n{traceback.format_exc()}")
            return Answer(500, {"message": self.faults[-1]})

    def dispatch(self, call):
        for method, pattern, compiled, function in self._routes:
            if method == call.method and (found := compiled.fullmatch(call.path)):
                call.route = pattern
                return self.handle(call, function, {name: unquote(part) for name, part in found.groupdict().items()})
        raise AssertionError("the fake has no such route")

    def handle(self, call, function, parts):
        """Override this for what all routes share, such as signing in."""
        result = function(self, call, **parts)
        return result if isinstance(result, Answer) else Answer(201 if call.method == "POST" else 200, result)

    def page(self, call, items, default=30, wrap=lambda items: items):
        """Paging by `page` and `per_page`, with a Link header."""
        size, number = min(int(call.query.get("per_page", default)), 100), int(call.query.get("page", 1))
        following = f'<{self.url}{call.path}?{urlencode(call.query | {"page": number + 1})}>; rel="next"'
        headers = {"Link": following} if number * size < len(items) else {}
        return Answer(200, wrap(items[(number - 1) * size : number * size]), headers)


class Receiver(FakeServer):
    @route("POST", "/hook")
    def hook(self, call):
        return {}


class FakeForge(FakeServer):
    def __init__(self, folder):
        super().__init__()
        self.folder = folder
        self.deliveries = []
        self.webhooks_arrive = True
        self._outbox = queue.Queue()

    def __enter__(self):
        threading.Thread(target=self._deliver, daemon=True).start()
        return super().__enter__()

    def __exit__(self, *_):
        self._outbox.put(None)
        super().__exit__()

    def open_git(self, repository, password, write):
        """The repository's `Git` and who is asking; or raise `Refusal`."""
        raise NotImplementedError

    def pushed(self, repository, user, branch, before, after):
        """Called for each branch that a push moved. `NO_COMMIT` stands for a branch that is new or gone."""
        raise NotImplementedError

    def send_webhook(self, url, headers, content):
        """Deliveries leave in order, after the call that caused them has been answered."""
        self.deliveries.append(Delivery(url, {"Content-Type": "application/json", **headers}, content))
        self._outbox.put(self.deliveries[-1])
        return self.deliveries[-1]

    def wait_for_webhooks(self):
        self._outbox.join()

    def _deliver(self):
        with httpx.Client(trust_env=False, timeout=30) as http:
            while each := self._outbox.get():
                with self.lock:
                    arrives = self.webhooks_arrive
                try:
                    sent = arrives and http.post(each.url, headers=each.headers, content=each.content)
                    each.status = sent.status_code if sent else 0
                except httpx.TransportError:
                    each.status = 0
                self._outbox.task_done()

    def dispatch(self, call):
        found = _GIT_PATH.fullmatch(unquote(call.path))
        return self._serve_git(call, *found.groups()) if found else super().dispatch(call)

    def _serve_git(self, call, repository, service):
        call.route = "git"
        scheme, _, credential = call.headers.get("authorization", "").partition(" ")
        if scheme.lower() != "basic":
            raise Refusal(401, b"", {"WWW-Authenticate": "Basic"})
        write = "git-receive-pack" in (service, call.query.get("service"))
        git, user = self.open_git(repository, base64.b64decode(credential).decode().partition(":")[2], write)
        before = git.branches() if service == "git-receive-pack" else None
        variables = {
            "GIT_PROJECT_ROOT": str(git.path),
            "GIT_HTTP_EXPORT_ALL": "1",
            "GIT_PROTOCOL": call.headers.get("git-protocol", ""),
            "REMOTE_USER": "someone",
            "REQUEST_METHOD": call.method,
            "PATH_INFO": f"/{service}",
            "QUERY_STRING": urlencode(call.query),
            "CONTENT_TYPE": call.headers.get("content-type", ""),
            "HTTP_CONTENT_ENCODING": call.headers.get("content-encoding", ""),
        }
        output = run_git(git.path, "http-backend", source=call.content, check=False, **variables).stdout
        if before is not None:
            after = git.branches()
            for branch in sorted(name for name in {*before, *after} if before.get(name) != after.get(name)):
                self.pushed(repository, user, branch, before.get(branch, NO_COMMIT), after.get(branch, NO_COMMIT))
        head, _, body = output.partition(b"\r\n\r\n")
        headers = dict(line.split(": ", 1) for line in head.decode().splitlines())
        return Answer(int(headers.pop("Status", "200")[:3]), body, headers)


def _compiled(pattern):
    return re.compile(re.sub(r"\{(\w+)(\*?)\}", lambda m: f"(?P<{m[1]}>{'.+' if m[2] else '[^/]+'})", pattern))


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_GET(self):
        address, headers = urlsplit(self.path), httpx.Headers(self.headers.items())
        query = dict(parse_qsl(address.query, keep_blank_values=True))
        answer = self.fake.answer(Call(self.command, address.path, query, headers, self._content()))
        if answer is None:
            self.close_connection = True
            return
        plain = answer.body is None or isinstance(answer.body, bytes)
        body = answer.body or b"" if plain else json.dumps(answer.body).encode()
        self.send_response(answer.status)
        kind = {"Content-Type": "text/plain" if plain else "application/json"}
        for name, value in (kind | answer.headers | {"Content-Length": len(body)}).items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(b"" if self.command == "HEAD" else body)

    do_HEAD = do_POST = do_PUT = do_PATCH = do_DELETE = do_GET

    def _content(self):
        if self.headers.get("Transfer-Encoding") != "chunked":
            return self.rfile.read(int(self.headers.get("Content-Length", 0)))
        content = b""
        while size := int(self.rfile.readline(), 16):
            content += self.rfile.read(size + 2)[:-2]
        self.rfile.readline()
        return content

    def log_message(self, *_):
        pass
