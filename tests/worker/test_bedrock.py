"""The real harness, through the proxy, to a mock that checks signatures and answers in AWS's framing."""

import asyncio
import time
from contextlib import asynccontextmanager
from io import BytesIO
from types import SimpleNamespace

import httpx
import pytest

from forgehand.jobs import ModelAccess, Turn
from forgehand_cli.demo.model import Reply, events, say, use
from forgehand_worker.confinement.sandbox import Sandbox
from forgehand_worker.failures import CutShort
from forgehand_worker.harness import Setting, converse
from forgehand_worker.model.bedrock import Bedrock
from forgehand_worker.model.proxy import Proxy
from forgehand_worker.sessions import Sessions
from tests.support.bedrock import bedrock, frame

REGION = "eu-west-1"
MODEL = "eu.anthropic.claude-sonnet-4-5-20250929-v1:0"
SESSIONS = {"ASIAOLD": ("old/secret+key", "old-token"), "ASIANEW": ("new/secret+key", "new-token")}
QUESTION = {"anthropic_version": "bedrock-2023-05-31", "messages": []}


def access(url, key="ASIAOLD", seconds=900, **changed):
    credentials = dict(zip(("access_key", "secret_key", "token"), (key, *SESSIONS[key]), strict=True)) | changed
    expires_at = time.time() + seconds
    return ModelAccess(
        provider="bedrock", base_url=url, region=REGION, credentials=credentials, prices={}, expires_at=expires_at
    )


@asynccontextmanager
async def serving(folder, given, renew=None):
    sandbox = Sandbox(folder, "/usr/bin:/bin")
    async with httpx.AsyncClient(trust_env=False) as http:
        listener, url = sandbox.listen("model")
        proxy = Proxy(http, listener, url, renew)
        proxy.admit(SimpleNamespace(id="job", stall_seconds=20, budget_usd=1), given)
        server = asyncio.create_task(proxy.serve())

        async def post(path):
            return await http.post(url + path, json=QUESTION, headers={"authorization": f"Bearer {proxy.token}"})

        yield SimpleNamespace(
            sandbox=sandbox,
            proxy=proxy,
            post=post,
            sessions=Sessions(sandbox, None, "run"),
            reporter=SimpleNamespace(say=lambda *_, **__: None),
        )
        server.cancel()


def test_a_turn_outlasts_its_credential_and_the_agent_never_sees_one(tmp_path):
    requests = []

    def script(request):
        requests.append(request)
        first.expires_at = time.time() + 10
        return say("Finished.") if request.calls else use("Bash", command="env")

    async def renew(job):
        assert job == "job"
        return access(url, "ASIANEW")

    async def take_turn():
        async with serving(tmp_path, first, renew) as worker:
            turn = Turn(session="one", model=MODEL, role="", prompt="")
            async with converse(worker, turn, Setting(worker.sandbox.home, [], True, False, {})) as conversation:
                return await conversation.ask("Look around."), worker.proxy.meter.total_usd

    with bedrock(script, REGION, SESSIONS) as (url, accepted):
        first = access(url)
        said, cost = asyncio.run(take_turn())
    assert said == "Finished."
    assert accepted == [("ASIAOLD", MODEL), ("ASIANEW", MODEL)]
    assert cost == pytest.approx(2 * (1000 * 3 + 100 * 15) / 1e6)
    [environment] = requests[1].results
    assert "AWS_REGION=eu-west-1" in environment
    assert not [secret for secret in ("ASIAOLD", *SESSIONS["ASIAOLD"]) if secret in environment]


def test_only_invocations_are_passed_on_and_only_a_right_signature_is_accepted(tmp_path):
    profile = "arn:aws:bedrock:eu-west-1:111122223333:application-inference-profile/abc"

    async def refuse(_):
        raise CutShort("interrupted")

    async def statuses(given, *paths):
        async with serving(tmp_path, given, refuse) as worker:
            return [(await worker.post(path)).status_code for path in paths]

    with bedrock(lambda _: say("Hello."), REGION, SESSIONS) as (url, accepted):
        invoke = f"/model/{profile.replace('/', '%2F')}/invoke"
        assert asyncio.run(statuses(access(url), invoke, "/model/m/converse", "/async-invoke")) == [200, 404, 404]
        assert asyncio.run(statuses(access(url, secret_key="wrong"), invoke)) == [403]
        assert asyncio.run(statuses(access(url, seconds=10), invoke)) == [403]
    assert accepted == [("ASIAOLD", profile)]


def test_a_stream_is_read_wherever_its_chunks_are_cut():
    sent = list(events(Reply([{"type": "text", "text": "Grüße"}]), MODEL))
    stream = b"".join(map(frame, sent))
    for size in (1, 7, 100, len(stream)):
        read = Bedrock(access("")).stream_reader()
        assert [event for at in range(0, len(stream), size) for event in read(stream[at : at + size])] == sent


def test_an_api_key_takes_the_place_of_a_signature():
    keyed = access("https://bedrock.example").model_copy(update={"credentials": {"api_key": "key"}})
    onward = Bedrock(keyed).onward("/model/m/invoke", "", {"authorization": "Bearer the-proxy's"}, BytesIO(b"{}"))
    assert onward.headers == {"Authorization": "Bearer key"}
