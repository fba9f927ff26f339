"""A step's `budget_usd` and `mcp_servers`, with the real supervisor, proxy and harness."""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from forgehand.workflows.model import McpServer
from forgehand_cli.demo.model import say, use

AN_ANSWER_USD = (1000 * 3 + 100 * 15) / 1e6


def test_a_job_stops_at_its_own_budget_and_the_next_carries_on_with_its_work(work, forge, broker):
    asked = []

    def script(request):
        asked.append(request)
        return use("Bash", command=f"echo 1 > step{len(asked)}") if len(asked) <= 2 else say("Finished.")

    (first, second), _ = work(script, 1.5 * AN_ANSWER_USD, AN_ANSWER_USD)
    assert (first.status, first.head) == ("over_budget", first.start)
    assert (second.status, second.outputs, len(asked)) == ("done", ["Finished."], 3)
    assert "step2" in asked[-1].text and forge.files() == {"a", "plan", "step1", "step2"}


@pytest.fixture
def mcp():
    """A server with one tool, at exactly one address."""
    results = {
        "initialize": {
            "protocolVersion": "2025-03-26",
            "capabilities": {"tools": {}},
            "serverInfo": {"name": "owners", "version": "1"},
        },
        "tools/list": {"tools": [{"name": "owner", "description": "Who?", "inputSchema": {"type": "object"}}]},
        "tools/call": {"content": [{"type": "text", "text": "Team Blue"}]},
    }

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            call = json.loads(self.rfile.read(int(self.headers["content-length"])))
            if self.path != "/mcp/?team=a":
                self.send_error(404)
                return
            self.send_response(200 if "id" in call else 202)
            self.send_header("content-type", "application/json")
            self.end_headers()
            if "id" in call:
                known = call["method"] in results
                answer = {"result": results[call["method"]]} if known else {"error": {"code": -32601, "message": "No"}}
                self.wfile.write(json.dumps({"jsonrpc": "2.0", "id": call["id"]} | answer).encode())

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.05], daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


def test_a_server_is_called_at_its_address_as_written_and_one_that_is_not_there_is_named(work, mcp):
    def script(request):
        return say(request.results[0]) if request.calls else use("mcp__owners__owner")

    addresses = {"owners": f"{mcp}/mcp/?team=a", "gone": f"{mcp}/mcp/"}
    servers = {name: McpServer(url=url).for_harness() for name, url in addresses.items()}
    assert servers["gone"]["url"] == addresses["gone"]
    [result], lines = work(script, 1, push=False, mcp_servers=servers)
    assert "Team Blue" in result.outputs[0]
    [note] = [line.text for line in lines if line.kind == "note"]
    assert "gone" in note and "owners" not in note
