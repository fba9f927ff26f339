"""Asks the model for one token, by the same code as a worker does."""

import json
from io import BytesIO
from typing import Any

import httpx

from forgehand.config.model import Model
from forgehand.errors import Problem
from forgehand.jobs import ModelAccess
from forgehand.storage.secrets import MODEL_BUNDLE
from forgehand_cli.account import Account
from forgehand_cli.client import reaching
from forgehand_cli.secrets import Reader
from forgehand_worker.model.upstream import upstream_for

_QUESTION: dict[str, Any] = {"max_tokens": 1, "messages": [{"role": "user", "content": "Hello"}]}
_FIXES = {
    "anthropic": "Check `model.api_key` and `model.name`.",
    "bedrock": "Check `model.name`, and send Anthropic's use-case form once from the Bedrock console's model catalog.",
}


def model_answers(model: Model, read: Reader, account: Account | None) -> str:
    """Without a key this uses the operator's own credentials, whose first call also subscribes the account."""
    if model.api_key:
        credentials = {"api_key": read(MODEL_BUNDLE, model.api_key)}
    elif account:
        credentials = account.credentials()
    else:
        raise Problem("a local stack has no AWS role for Bedrock. Name a Bedrock API key as `model.api_key`.")
    region = model.region or (account.region if account else "us-east-1")
    access = ModelAccess(
        provider=model.provider, base_url=model.address(region), region=region, credentials=credentials, prices={}
    )
    if model.provider == "bedrock":
        path, body = f"/model/{model.name}/invoke", _QUESTION | {"anthropic_version": "bedrock-2023-05-31"}
    else:
        path, body = "/v1/messages", _QUESTION | {"model": model.name}
    headers = {"content-type": "application/json", "anthropic-version": "2023-06-01"}
    content = json.dumps(body).encode()
    if not (onward := upstream_for(access).onward(path, "", headers, BytesIO(content))):
        raise Problem(f"{model.name} is not the name of a model. Correct `model.name`.")
    with reaching(access.base_url, "Check `model`."):
        answer = httpx.post(onward.url, headers=onward.headers, content=content, timeout=60)
    if not answer.is_success:
        said = answer.text
        for secret in filter(None, credentials.values()):
            said = said.replace(secret, "[redacted]")
        raise Problem(f"{access.base_url} answers {answer.status_code}: {said[:300]} {_FIXES[model.provider]}")
    return f"{model.name} answers."
