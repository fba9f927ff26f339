"""A stand-in for Bedrock, written from the specifications of Signature Version 4 and of the event stream."""

import base64
import hashlib
import hmac
import json
import re
import struct
import threading
import zlib
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import quote, unquote

from forgehand_cli.demo.model import Request, events, message, say

_AUTHORIZATION = re.compile(r"AWS4-HMAC-SHA256 Credential=(\w+)/(\S+), SignedHeaders=(\S+), Signature=(\w+)")


def frame(event):
    payload = json.dumps({"bytes": base64.b64encode(json.dumps(event).encode()).decode()}).encode()
    named = {b":message-type": b"event", b":event-type": b"chunk", b":content-type": b"application/json"}
    headers = b"".join(struct.pack(f">B{len(n)}sBH{len(v)}s", len(n), n, 7, len(v), v) for n, v in named.items())
    whole = struct.pack(">II", len(headers) + len(payload) + 16, len(headers))
    for rest in (headers + payload, b""):
        whole += struct.pack(">I", zlib.crc32(whole)) + rest
    return whole


def signer(path, headers, body, region, sessions):
    """The access key that signed the request, or None. `sessions` gives each key's secret and token."""
    found = _AUTHORIZATION.fullmatch(headers.get("authorization", ""))
    if found and sessions is None:
        return found[1]
    if not found or found[1] not in sessions:
        return None
    key, scope, names, signature = found.groups()
    secret, token = sessions[key]
    listed = "".join(f"{name}:{headers[name].strip()}\n" for name in names.split(";"))
    canonical = "\n".join(["POST", quote(path), "", listed, names, hashlib.sha256(body).hexdigest()])
    text = "\n".join(["AWS4-HMAC-SHA256", headers["x-amz-date"], scope, hashlib.sha256(canonical.encode()).hexdigest()])
    digest = f"AWS4{secret}".encode()
    for part in (headers["x-amz-date"][:8], region, "bedrock", "aws4_request", text):
        digest = hmac.digest(digest, part.encode(), "sha256")
    return key if digest.hex() == signature and headers.get("x-amz-security-token", "") == token else None


@contextmanager
def bedrock(script, region, sessions=None):
    """Gives its address, and a list that gets the key and the model of each accepted request.

    Without `sessions`, any well-formed signature passes: the emulator keeps the secrets of its sessions to itself.
    """
    accepted = []

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            body = self.rfile.read(int(self.headers["content-length"]))
            headers = {name.lower(): value for name, value in self.headers.items()}
            _, _, model, operation = self.path.split("/")
            if not (key := signer(self.path, headers, body, region, sessions)):
                return self.answer(403, "application/json", b'{"message": "The signature does not match."}')
            asked = json.loads(body)
            assert asked["anthropic_version"].startswith("bedrock-") and not {"model", "stream"} & asked.keys()
            accepted.append((key, unquote(model)))
            reply = script(Request(asked, headers)) if "system" in asked else say("Hi")
            if operation == "invoke":
                return self.answer(200, "application/json", json.dumps(message(reply, model)).encode())
            return self.answer(200, "application/vnd.amazon.eventstream", b"".join(map(frame, events(reply, model))))

        def answer(self, status, kind, content):
            self.send_response(status)
            self.send_header("content-type", kind)
            self.end_headers()
            self.wfile.write(content)

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.05], daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}", accepted
        finally:
            server.shutdown()
