"""A step's `budget_usd` and `mcp_servers`, with the real supervisor, proxy and harness."""

import asyncio
import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import httpx
import pytest

from forgehand.jobs import Checkout, Job, ModelAccess, Next, Orders, Turn
from forgehand.workflows.model import McpServer
from forgehand_cli.demo.model import say, scripted_model, use
from forgehand_worker.caches import Caches
from forgehand_worker.confinement.sandbox import Sandbox
from forgehand_worker.model.proxy import Proxy
from forgehand_worker.reporter import Reporter
from forgehand_worker.sessions import Sessions
from forgehand_worker.supervisor import Supervisor
from forgehand_worker.worker import Worker

AN_ANSWER_USD = (1000 * 3 + 100 * 15) / 1e6


@pytest.fixture
def work(forge, broker, tmp_path):
    """Has one worker do a job for each budget, and gives their results and the transcript."""

    def work(script, *budgets, push=True, **turn):
        checkout = Checkout(
            connector="c", repository="r", clone_url=str(forge.folder), base="main", ref="refs/heads/work", push=push
        )
        turns = [Turn(session="main", model="claude-sonnet-4-5", role="", prompt="Go on.", **turn)]
        jobs = [
            Job(id=str(number), checkout=checkout, turns=turns, seconds=40, stall_seconds=20, budget_usd=budget)
            for number, budget in enumerate(budgets)
        ]
        results, lines = [], []

        async def offer(_):
            return Next(job=jobs.pop(0), model=access) if jobs else Next(retire=True)

        async def progress(report):
            lines.extend(report.lines)
            return Orders(left_usd=25)

        async def finish(finished):
            await progress(finished.progress)
            results.append(finished.result)

        async def serve():
            sandbox = Sandbox(tmp_path / "worker", "/usr/bin:/bin")
            async with httpx.AsyncClient(trust_env=False) as http:
                proxy = Proxy(http, *sandbox.listen("model"), None)
                parts = Reporter(broker, proxy), Sessions(sandbox, broker, "run"), Caches(broker, sandbox)
                serving = asyncio.create_task(proxy.serve())
                await Supervisor(Worker(broker, sandbox, proxy, *parts)).serve()
                serving.cancel()

        broker.next, broker.progress, broker.finish = offer, progress, finish
        with scripted_model(script) as url:
            access = ModelAccess(provider="anthropic", base_url=url, credentials={"api_key": "scripted"}, prices={})
            asyncio.run(serve())
        return results, lines

    return work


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
