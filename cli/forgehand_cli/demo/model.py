"""A server that speaks Anthropic's Messages API and answers from a script. It is not a model."""

import json
import threading
import time
import uuid
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any

Block = dict[str, Any]


@dataclass(frozen=True)
class Request:
    body: dict[str, Any]
    headers: dict[str, str]
    at: float = field(default_factory=time.time)

    @property
    def session(self) -> str:
        return self.headers.get("x-claude-code-session-id", "")

    @property
    def text(self) -> str:
        """All that the model is told."""
        return json.dumps([self.body["system"], self.body["messages"]], ensure_ascii=False)

    @property
    def prompt(self) -> str:
        return "\n".join(_said(self.body["messages"][self._turn_start]))

    @property
    def calls(self) -> int:
        """How often the model has answered since the prompt."""
        return sum(message["role"] == "assistant" for message in self.body["messages"][self._turn_start :])

    @property
    def results(self) -> list[str]:
        blocks = (block for message in self.body["messages"][self._turn_start + 1 :] for block in _blocks(message))
        return [str(block.get("content")) for block in blocks if block["type"] == "tool_result"]

    @property
    def tools(self) -> dict[str, Any]:
        return {tool["name"]: tool["input_schema"] for tool in self.body.get("tools", [])}

    @property
    def _turn_start(self) -> int:
        return max(n for n, message in enumerate(self.body["messages"]) if message["role"] == "user" and _said(message))


@dataclass(frozen=True)
class Reply:
    blocks: list[Block] = field(default_factory=list)
    status: int = 200
    input_tokens: int = 1000
    output_tokens: int = 100
    stall_seconds: float = 0
    """A pause after the stream has begun."""


Script = Callable[[Request], Reply]


def say(text: str) -> Reply:
    return Reply([{"type": "text", "text": text}])


def use(tool: str, **given: Any) -> Reply:
    return Reply([{"type": "tool_use", "name": tool, "input": given}])


def answer(**fields: Any) -> Reply:
    return use("StructuredOutput", **fields)


def events(reply: Reply, model: str) -> Iterator[dict[str, Any]]:
    whole = message(reply, model)
    usage = {"input_tokens": reply.input_tokens, "output_tokens": 1}
    yield {"type": "message_start", "message": whole | {"content": [], "stop_reason": None, "usage": usage}}
    time.sleep(reply.stall_seconds)
    for index, block in enumerate(whole["content"]):
        if block["type"] == "text":
            start, delta = block | {"text": ""}, {"type": "text_delta", "text": block["text"]}
        else:
            start, delta = (
                block | {"input": {}},
                {"type": "input_json_delta", "partial_json": json.dumps(block["input"])},
            )
        yield {"type": "content_block_start", "index": index, "content_block": start}
        yield {"type": "content_block_delta", "index": index, "delta": delta}
        yield {"type": "content_block_stop", "index": index}
    yield {
        "type": "message_delta",
        "delta": {"stop_reason": whole["stop_reason"]},
        "usage": {"output_tokens": reply.output_tokens},
    }
    yield {"type": "message_stop"}


def message(reply: Reply, model: str) -> dict[str, Any]:
    content = [b | {"id": f"toolu_{uuid.uuid4().hex}"} if b["type"] == "tool_use" else b for b in reply.blocks]
    return {
        "id": f"msg_{uuid.uuid4().hex}",
        "type": "message",
        "role": "assistant",
        "model": model,
        "content": content,
        "stop_reason": "tool_use" if any("id" in block for block in content) else "end_turn",
        "usage": {"input_tokens": reply.input_tokens, "output_tokens": reply.output_tokens},
    }


@contextmanager
def scripted_model(script: Script) -> Iterator[str]:
    """Gives the server's address."""

    class Handler(BaseHTTPRequestHandler):
        disable_nagle_algorithm = True

        def do_POST(self) -> None:
            body = json.loads(self.rfile.read(int(self.headers["content-length"])))
            reply = script(Request(body, {name.lower(): value for name, value in self.headers.items()}))
            with suppress(OSError):
                self._send(reply, body)

        def _send(self, reply: Reply, body: dict[str, Any]) -> None:
            streams = reply.status == 200 and body.get("stream")
            self.send_response(reply.status)
            self.send_header("content-type", "text/event-stream" if streams else "application/json")
            if reply.status != 200:
                self.send_header("x-should-retry", "false")
            self.end_headers()
            if streams:
                for event in events(reply, body["model"]):
                    self.wfile.write(f"event: {event['type']}\ndata: {json.dumps(event)}\n\n".encode())
            else:
                error = {"type": "error", "error": {"type": "api_error", "message": "A scripted refusal"}}
                self.wfile.write(json.dumps(message(reply, body["model"]) if reply.status == 200 else error).encode())

        def log_message(self, *_: Any) -> None:
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.05], daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()


def _blocks(message: dict[str, Any]) -> list[Block]:
    content = message["content"]
    return [{"type": "text", "text": content}] if isinstance(content, str) else list(content)


def _said(message: dict[str, Any]) -> list[str]:
    texts = (block["text"] for block in _blocks(message) if block["type"] == "text")
    return [text for text in texts if not text.startswith("<system-reminder>")]
