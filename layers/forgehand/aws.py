"""The AWS resources of this instance, as the stack names them in each function's environment."""

import json
import os
from functools import cache, cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import boto3
from aws_lambda_powertools import Logger
from botocore.config import Config

from forgehand.errors import Transient
from forgehand.storage.bucket import Bucket

if TYPE_CHECKING:
    from mypy_boto3_dynamodb import DynamoDBClient
    from mypy_boto3_ecs import ECSClient
    from mypy_boto3_events import EventBridgeClient
    from mypy_boto3_stepfunctions import SFNClient
    from mypy_boto3_sts import STSClient

SOURCE = "forgehand"
CATALOG_FILE = "catalog.json"
_CONFIG = Config(connect_timeout=3, read_timeout=10, retries={"mode": "standard", "max_attempts": 4})

logger = Logger(service="forgehand")


def setting(name: str) -> str:
    return os.environ[f"FORGEHAND_{name}"]


@cache
def deployed_catalog() -> Any:
    """The settings and workflows, which travel beside the functions' code: the environment holds only 4 KB."""
    return json.loads((Path(os.environ["LAMBDA_TASK_ROOT"]) / CATALOG_FILE).read_bytes())


class Aws:
    """Each client is made when first used."""

    @cached_property
    def dynamodb(self) -> "DynamoDBClient":
        return boto3.client("dynamodb", config=_CONFIG)

    @cached_property
    def machines(self) -> "SFNClient":
        return boto3.client("stepfunctions", config=_CONFIG)

    @cached_property
    def ecs(self) -> "ECSClient":
        return boto3.client("ecs", config=_CONFIG)

    @cached_property
    def events(self) -> "EventBridgeClient":
        return boto3.client("events", config=_CONFIG)

    @cached_property
    def sts(self) -> "STSClient":
        return boto3.client("sts", config=_CONFIG)

    @cached_property
    def bucket(self) -> Bucket:
        # The global endpoint redirects for a new bucket, which a presigned link does not survive.
        config = _CONFIG.merge(Config(signature_version="s3v4", s3={"addressing_style": "path"}))
        return Bucket(boto3.client("s3", config=config), setting("BUCKET"))

    def publish(self, detail_type: str, detail: dict[str, Any]) -> None:
        """Puts an event on the bus. No text by a person or an agent goes there."""
        answer = self.events.put_events(
            Entries=[
                {
                    "EventBusName": setting("BUS"),
                    "Source": SOURCE,
                    "DetailType": detail_type,
                    "Detail": json.dumps(detail),
                }
            ]
        )
        if answer["FailedEntryCount"]:
            raise Transient(f"EventBridge refused an event: {answer['Entries'][0].get('ErrorCode')}")
