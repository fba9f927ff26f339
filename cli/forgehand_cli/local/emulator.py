"""Starts the AWS emulator on loopback, with IAM enforced."""

import shutil
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import boto3
from botocore.config import Config

from forgehand_cli import children

REGION = "us-east-1"
ACCOUNT = "000000000000"


class Emulator:
    def __init__(self, url: str) -> None:
        self.url = url
        self._session = boto3.Session("test", "test", region_name=REGION)

    def client(self, service: Any) -> Any:
        return self._session.client(service, endpoint_url=self.url, config=Config(proxies={}))


@contextmanager
def running_emulator(folder: Path) -> Iterator[Emulator]:
    port, scratch = children.free_port(), folder / "scratch"
    shutil.rmtree(scratch, ignore_errors=True)
    scratch.mkdir()
    variables = children.environment(
        HOME=str(scratch),
        TMPDIR=str(scratch),
        GATEWAY_PORT=str(port),
        BIND_HOST="127.0.0.1",
        AUTH="true",
        LOG_LEVEL="WARNING",
        POWERTOOLS_LOG_LEVEL="INFO",
        IOT_MTLS_ENABLED="0",
        SFTP_ENABLED="0",
        DOCKER_HOST=f"unix://{scratch}/no-docker",
        AWS_EC2_METADATA_DISABLED="true",
        LAMBDA_ACCOUNT_CONCURRENCY="0",
        LAMBDA_WARM_TTL_SECONDS="3600",
        PERSIST_STATE="1",
        STATE_DIR=str(folder / "state"),
        S3_PERSIST="1",
        S3_DATA_DIR=str(folder / "buckets"),
    )
    emulator = Emulator(f"http://127.0.0.1:{port}")
    command = [sys.executable, "-m", "forgehand_cli.local.emulator_process"]
    with children.server(command, variables, folder / "functions.log", f"{emulator.url}/_ministack/health"):
        yield emulator
