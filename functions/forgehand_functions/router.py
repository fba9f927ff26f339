"""Hints from the bus, and the projects' schedules."""

from datetime import datetime
from typing import Any

from forgehand.aws import logger
from forgehand.instance import deployed
from forgehand.receiving.hints import Hint
from forgehand.routing.router import route
from forgehand.runs.projects import start_project


def handler(event: dict[str, Any], context: object) -> None:
    if "project" in event:
        logger.info("Schedule", project=event["project"])
        start_project(deployed(), event["project"], datetime.fromisoformat(event["scheduled"]).timestamp())
        return
    hint = Hint.from_detail(event["detail"])
    logger.append_keys(delivery=hint.delivery)
    logger.info("Hint", kind=hint.kind, subject=hint.subject.key)
    route(deployed(), hint)
