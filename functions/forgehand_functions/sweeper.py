"""The minute's sweep, and sweeps asked for on the bus: of one run, or of everything."""

from typing import Any

from forgehand.aws import logger
from forgehand.forges.times import seconds
from forgehand.instance import deployed
from forgehand.sweeping import SWEEP
from forgehand.sweeping.runs import repair
from forgehand.sweeping.sweeper import sweep


def handler(event: dict[str, Any], context: object) -> None:
    if run_id := event["detail"].get("run"):
        repair(deployed(), run_id)
    else:
        sweep(deployed(), seconds(event["time"]), asked=event["detail-type"] == SWEEP)
    logger.info("Swept", run=run_id)
