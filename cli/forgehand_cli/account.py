"""The AWS account that the shell's own credentials lead to, and the stack that is deployed there."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from typing import Any

import boto3
from botocore.exceptions import BotoCoreError, ClientError

from forgehand.errors import Problem


class Account:
    def __init__(self, stack: str, session: boto3.Session | None = None) -> None:
        self.stack = stack
        with explained("read the AWS profile"):
            self._session = session or boto3.Session(region_name=os.environ.get("AWS_REGION"))

    @property
    def region(self) -> str:
        if not self._session.region_name:
            raise Problem("No AWS region is set. Set AWS_REGION, or give your profile one.")
        return self._session.region_name

    def client(self, service: Any, region: str | None = None, **options: Any) -> Any:
        return self._session.client(service, region or self.region, **options)

    def credentials(self) -> dict[str, str]:
        if not (found := self._session.get_credentials()):
            raise Problem("There are no AWS credentials. Set AWS_PROFILE.")
        return {
            part: value or ""
            for part, value in zip(("access_key", "secret_key", "token"), found.get_frozen_credentials(), strict=False)
        }

    @cached_property
    def number(self) -> str:
        with explained("sign in to AWS", "Set AWS_PROFILE, or run `aws sso login`."):
            return str(self.client("sts").get_caller_identity()["Account"])

    @cached_property
    def outputs(self) -> dict[str, str]:
        if not (outputs := self.outputs_of(self.stack)):
            raise Problem(f"No stack {self.stack} is deployed in {self.region}. Run `forgehand deploy`.")
        return outputs

    def outputs_of(self, stack: str) -> dict[str, str]:
        """Empty unless the stack has been deployed."""
        with explained(f"read the stack {stack}"):
            try:
                [found] = self.client("cloudformation").describe_stacks(StackName=stack)["Stacks"]
            except ClientError as error:
                if "does not exist" in str(error):
                    return {}
                raise
        return {output["OutputKey"]: output["OutputValue"] for output in found.get("Outputs", [])}


@contextmanager
def explained(doing: str, fix: str = "Check your AWS credentials and their rights.") -> Iterator[None]:
    try:
        yield
    except (BotoCoreError, ClientError) as error:
        raise Problem(f"Could not {doing}: {str(error).rstrip('.')}. {fix}") from error
