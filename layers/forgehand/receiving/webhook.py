"""Verify, keep, publish, answer."""

import json
import uuid
from dataclasses import dataclass, replace
from importlib import import_module
from typing import Any

from forgehand.aws import Aws, logger, setting
from forgehand.receiving.hints import HINT, Delivery, Headers, Ignored, WebhookFormat
from forgehand.storage.bucket import KEPT
from forgehand.storage.secrets import connector_bundle, read_secret
from forgehand.subjects import is_listed

# Lambda takes 6 MB, and API Gateway may have made the body a third larger.
MAX_BODY = 4 * 1024 * 1024


@dataclass(frozen=True)
class Answer:
    status: int
    message: str


def webhook_format(provider: str) -> WebhookFormat:
    found: WebhookFormat = import_module(f"forgehand.forges.{provider}.webhooks").FORMAT
    return found


def receive(aws: Aws, settings: dict[str, Any], name: str, headers: Headers, body: bytes) -> Answer:
    connector = settings["connectors"].get(name)
    if not connector:
        return Answer(404, "No connector has this name. The address is /webhooks/<connector>.")
    if len(body) > MAX_BODY:
        return Answer(413, f"The body is too large: the limit is {MAX_BODY // 2**20} MB.")
    form = webhook_format(connector["provider"])
    secret = read_secret(setting("NAME"), connector_bundle(name), **connector["webhook_secret"])
    if not form.is_authentic(headers, body, secret):
        return Answer(401, "The signature is wrong. Give the webhook the connector's webhook_secret.")
    try:
        payload = json.loads(body)
    except (ValueError, RecursionError):
        return Answer(400, "The body is not JSON. Set the webhook's content type to application/json.")
    delivery = interpret(form, name, headers, payload)
    if isinstance(delivery, Ignored):
        return Answer(200, f"Ignored: {delivery.reason}.")
    if not is_listed(delivery.hint.subject.repository, connector["repositories"]):
        return Answer(200, "Ignored: the repository is not among the connector's repositories.")
    _publish(aws, delivery)
    return Answer(202, "Accepted.")


def interpret(form: WebhookFormat, connector: str, headers: Headers, payload: Any) -> Delivery | Ignored:
    try:
        delivery = form.parse(connector, headers, payload)
    except (LookupError, TypeError, ValueError, AttributeError, OverflowError):
        return Ignored("the payload lacks a field that this event needs")
    if isinstance(delivery, Delivery) and len(json.dumps(delivery.hint.to_detail())) > 8192:
        return Ignored("a name in the payload is too long")
    return delivery


def _publish(aws: Aws, delivery: Delivery) -> None:
    hint = delivery.hint
    logger.append_keys(delivery=hint.delivery)
    if delivery.issue_text:
        hint = replace(hint, kept=f"{KEPT}{uuid.uuid4()}")
        aws.bucket.write(str(hint.kept), delivery.issue_text)
    aws.publish(HINT, hint.to_detail())
