"""Hints from the bus."""

from typing import Any

from forgehand.aws import logger
from forgehand.instance import deployed
from forgehand.receiving.hints import Hint
from forgehand.routing.router import route


def handler(event: dict[str, Any], context: object) -> None:
    hint = Hint.from_detail(event["detail"])
    logger.append_keys(delivery=hint.delivery)
    logger.info("Hint", kind=hint.kind, subject=hint.subject.key)
    route(deployed(), hint)
