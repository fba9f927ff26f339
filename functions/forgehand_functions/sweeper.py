"""The minute's sweep, and sweeps asked for on the bus."""

from typing import Any

from forgehand.aws import logger
from forgehand.instance import deployed
from forgehand.sweeping.sweeper import sweep


def handler(event: dict[str, Any], context: object) -> None:
    logger.info("Sweep")
    sweep(deployed(), event.get("detail", {}).get("run"))
