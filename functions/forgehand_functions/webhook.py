"""POST /webhooks/{connector}"""

from typing import Any

from forgehand.aws import Aws, deployed_catalog, logger
from forgehand.errors import Problem
from forgehand.receiving.gateway import body_of, respond
from forgehand.receiving.webhook import receive

aws = Aws()


def handler(event: dict[str, Any], context: object) -> dict[str, Any]:
    logger.clear_state()
    name = event["pathParameters"]["connector"]
    try:
        answer = receive(aws, deployed_catalog()["settings"], name, event["headers"], body_of(event))
    except Problem as problem:
        logger.error(str(problem))
        return respond(503, {"message": "The webhook's secret is not set. Run `forgehand secrets push`."})
    logger.info(answer.message, status=answer.status)
    return respond(answer.status, {"message": answer.message})
