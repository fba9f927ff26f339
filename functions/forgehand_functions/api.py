"""/api/*"""

from typing import Any

from aws_lambda_powertools.utilities.typing import LambdaContext

from forgehand.api.app import serve
from forgehand.aws import logger


def handler(event: dict[str, Any], context: LambdaContext) -> dict[str, Any]:
    response = serve(event, context)
    logger.info("Served", path=event["rawPath"], status=response["statusCode"])
    return response
