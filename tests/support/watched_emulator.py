"""The emulator's process, noting every call in `calls.log`, and standing in for the CDK's two custom resources."""

import json
import runpy
import time
from dataclasses import replace
from pathlib import Path

from ministack.core import iam_actions, iam_evaluator
from ministack.services import cognito, lambda_svc
from ministack.services.cloudformation import provisioners

log = Path("calls.log").open("a", buffering=1)  # noqa: SIM115
resource_of, execute = iam_actions.extract_resource_arn, lambda_svc._execute_function_warm


def note_call(service, method, path, headers, body, *more):
    if "Credential=test/" not in headers.get("authorization", ""):
        operation = headers.get("x-amz-target", method).rpartition(".")[2]
        indexes = body.count(b'"by_') if operation == "PutItem" else 0
        log.write(json.dumps({"call": f"{service}:{operation}", "bytes": len(body), "indexes": indexes}) + "\n")
    return resource_of(service, method, path, headers, body, *more)


def note_invocation(function, *arguments, **named):
    began, result = time.monotonic(), execute(function, *arguments, **named)
    name = (function.get("config") or function)["Handler"].split(".")[-2]
    log.write(
        json.dumps({"function": name, "seconds": time.monotonic() - began, "log": len(result.get("log", ""))}) + "\n"
    )
    return result


def trust_the_cdk(*arguments, **named):
    """The policies of the CDK's bootstrap roles are not ours to test."""
    principal = principal_of(*arguments, **named)
    return replace(principal, policies=None) if "/cdk-hnb659fds-" in getattr(principal, "arn", "") else principal


principal_of, iam_evaluator.resolve_principal = iam_evaluator.resolve_principal, trust_the_cdk
iam_actions.extract_resource_arn, lambda_svc._execute_function_warm = note_call, note_invocation
# Cognito makes a first password that fits the pool's policy.
cognito._generate_temp_password = lambda: "A-first-password-0"
# Their handlers need programs that only Lambda has.
for kind in ("Custom::CDKBucketDeployment", "Custom::S3AutoDeleteObjects"):
    provisioners._RESOURCE_HANDLERS[kind] = {"create": lambda name, *_: (name, {}), "delete": lambda *_: None}

runpy.run_module("forgehand_cli.local.emulator_process", run_name="__main__")
