"""What the proxy does with a request's body."""

import asyncio
import hashlib
import json
import tracemalloc
from types import SimpleNamespace

import httpx
import pytest

from forgehand.jobs import ModelAccess
from forgehand_worker.confinement.sandbox import Sandbox
from forgehand_worker.model.proxy import Proxy

ACCESS = ModelAccess(provider="anthropic", base_url="https://model.example", credentials={"api_key": "k"}, prices={})


class Provider(httpx.AsyncBaseTransport):
    """Answers with the digest of what it was sent, and charges for a million tokens."""

    async def handle_async_request(self, request):
        digest = hashlib.sha256()
        async for chunk in request.stream:
            digest.update(chunk)
        answer = {"url": str(request.url), "digest": digest.hexdigest(), "usage": {"input_tokens": 1_000_000}}
        return httpx.Response(200, json=answer)


def through_the_proxy(folder, parts):
    async def content():
        for part in parts:
            yield part

    async def ask():
        listener, url = Sandbox(folder, "").listen("model")
        proxy = Proxy(httpx.AsyncClient(transport=Provider()), listener, url, None)
        proxy.admit(SimpleNamespace(id="job", stall_seconds=20, budget_usd=10), ACCESS)
        server = asyncio.create_task(proxy.serve())
        async with httpx.AsyncClient(trust_env=False, headers={"x-api-key": proxy.token}) as agent:
            answer = await agent.post(f"{url}/v1/messages?beta=true", content=content())
        server.cancel()
        return answer, proxy.meter.total_usd

    return asyncio.run(ask())


def test_a_long_conversation_is_passed_on_whole_and_never_held_in_memory(tmp_path):
    message = json.dumps({"model": "opus", "content": "é" * 10_000}).encode() + b","
    parts = [b'{"messages": [', *[message] * 500, b'{}], "model": "haiku"}']
    through_the_proxy(tmp_path, [b'{"model": "haiku"}'])
    tracemalloc.start()
    try:
        answer, usd = through_the_proxy(tmp_path, parts)
        _, peak = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert answer.json()["digest"] == hashlib.sha256(b"".join(parts)).hexdigest()
    assert answer.json()["url"] == "https://model.example/v1/messages?beta=true"
    assert usd == 1
    assert peak < sum(map(len, parts)) / 5


@pytest.mark.parametrize("body", [b"", b"{}", b'{"model": "haiku"', b'{"model": "haiku", "model": "opus"}', b"\xff"])
def test_a_request_that_cannot_be_priced_is_refused(tmp_path, body):
    answer, usd = through_the_proxy(tmp_path, [body])
    assert (answer.status_code, usd) == (404, 0)
