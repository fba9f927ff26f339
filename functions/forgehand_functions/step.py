"""Every task of every state machine."""

from typing import Any

from forgehand.aws import logger
from forgehand.errors import Transient
from forgehand.instance import deployed
from forgehand.steps.entering import Call, handle
from forgehand.steps.retrying import will_pass


def handler(event: dict[str, Any], context: object) -> dict[str, Any] | None:
    call = Call.model_validate(event)
    logger.append_keys(run=call.state.run, step=call.step)
    logger.info("Step entered", visit=call.state.visit)
    try:
        state = handle(deployed(), call)
    except Exception as error:
        if not will_pass(error):
            raise
        # The machine retries by the exact name of the class.
        raise Transient(str(error)) from error
    return state.model_dump() if state else None
