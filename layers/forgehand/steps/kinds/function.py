"""A step that calls a Lambda function of the operator's."""

import json
from functools import cache
from typing import TYPE_CHECKING, Any

import boto3
from botocore.config import Config
from botocore.exceptions import ClientError, ReadTimeoutError

from forgehand.aws import logger
from forgehand.errors import Problem, Transient
from forgehand.steps.texts import options_of
from forgehand.steps.visit import Outcome, Visit
from forgehand.workflows.model import DONE, FAILED

if TYPE_CHECKING:
    from mypy_boto3_lambda import LambdaClient

# Within the step function's own five minutes.
_SECONDS = 240
_PASSING = ("TooManyRequestsException", "ResourceConflictException", "ResourceNotReadyException", "ServiceException")


def advance(visit: Visit) -> Outcome:
    visit.check()
    answer = _call(str(visit.step.function), _request(visit))
    if answer is None and FAILED not in visit.step.outcomes:
        raise Problem(
            f"The function {_shown(visit.step.function)} failed or timed out. An operator finds why in its log."
        )
    answer = {"outcome": FAILED} if answer is None else answer
    visit.keep("function", answer)
    return Outcome(str(answer.get("outcome") or DONE)[:100])


def _request(visit: Visit) -> dict[str, Any]:
    run = visit.run
    return {
        "version": 1,
        "key": f"{run.id}/{run.attempt}/{visit.state.visit}",
        **run.about,
        "step": visit.state.step,
        "branch": run.branch,
        "pull_url": run.pull_url or None,
        "options": options_of(visit),
        "documents": {name: visit.documents[name] for name in visit.step.sends},
    }


def _call(function: str, request: dict[str, Any]) -> dict[str, Any] | None:
    """None if the function failed. Its error may hold anything, so it is not passed on to the forge."""
    try:
        response = _client().invoke(FunctionName=function, Payload=json.dumps(request).encode())
    except ReadTimeoutError:
        return None
    except ClientError as error:
        code = error.response["Error"]["Code"]
        if code in _PASSING:
            raise Transient(f"Lambda answered {code}") from error
        raise Problem(f"The function {_shown(function)} could not be called: {code}. Check its name.") from error
    if response.get("FunctionError"):
        logger.warning("The function failed", function=function)
        return None
    answer = json.loads(response["Payload"].read() or "null")
    if not isinstance(answer, dict | None):
        raise Problem(f'The function {_shown(function)} must return an object, such as {{"outcome": "done"}}.')
    return answer or {}


def _shown(function: str | None) -> str:
    """Without the account's number."""
    return str(function).rpartition(":function:")[2]


@cache
def _client() -> "LambdaClient":
    return boto3.client("lambda", config=Config(connect_timeout=3, read_timeout=_SECONDS, retries={"max_attempts": 0}))
