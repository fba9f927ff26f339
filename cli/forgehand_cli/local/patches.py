"""Mends the emulator where it is unlike AWS and Forgehand notices. This wraps private names, so it is pinned."""

import contextvars
import json
import re
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial, partialmethod
from types import SimpleNamespace
from typing import Any

from ministack import app
from ministack.core import iam_actions, iam_evaluator, lambda_runtime
from ministack.services import ecs, eventbridge, lambda_svc
from ministack.services import stepfunctions as machines

from forgehand_cli.local.emulator import ACCOUNT, REGION

_STOPPED = "States.Aborted"
# Each call at once is a process. A worker keeps one call to the broker open all the time.
_CALLS_AT_ONCE = 4
_BROKER_CALLS_AT_ONCE = 32


@dataclass
class _Waiting:
    execution: dict[str, Any]
    heartbeat_seconds: int | None
    context: contextvars.Context = field(default_factory=contextvars.copy_context)
    beat: object = None
    beat_at: float = field(default_factory=time.monotonic)


_thread = threading.local()
_waiting: dict[str, _Waiting] = {}
_turnstiles: dict[str, threading.Semaphore] = {}


def apply() -> None:
    around(lambda_svc, "_execute_function_warm", _invoke_in_turn)
    around(eventbridge, "_dispatch_to_lambda", _invoke_with_retries)
    around(eventbridge, "_invoke_target", _fill_in_scheduled_time)
    around(machines, "_execute_task", _note_execution)
    around(machines, "_invoke_with_callback", _note_token)
    around(machines, "_call_lambda", _fail_token_with_function)
    around(machines, "_find_matching_retrier", lambda inner, *a: (None, -1) if a[1] == _STOPPED else inner(*a))
    around(machines, "_find_matching_catcher", lambda inner, *a: None if a[1] == _STOPPED else inner(*a))
    around(machines, "_fail_execution", lambda inner, e, *a: inner(e, *a) if e["status"] == "RUNNING" else None)
    for answer in ("_send_task_success", "_send_task_failure", "_send_task_heartbeat"):
        around(machines, answer, _refuse_closed_token)
    around(iam_actions, "extract_resource_arn", _resource_that_aws_checks)
    # Loopback counts as a secure transport.
    around(iam_evaluator, "pin_request_origin", lambda inner, address, *_, **__: inner(address, True))
    app.pin_request_origin = iam_evaluator.pin_request_origin
    # The emulator idles for this long before each execution.
    machines.time = SimpleNamespace(**vars(time) | {"sleep": lambda s: None if s == 0.15 else time.sleep(s)})
    # After each call it waits for more of the function's log, which was written before the answer.
    lambda_runtime.Worker._drain_stderr_bounded = partialmethod(
        lambda_runtime.Worker._drain_stderr_bounded, idle_confirm=0.001
    )
    threading.Thread(target=_watch_tokens, daemon=True).start()


def around(module: Any, name: str, wrapper: Callable[..., Any]) -> None:
    setattr(module, name, partial(wrapper, getattr(module, name)))


def _invoke_in_turn(inner: Any, function: Any, *arguments: Any, **named: Any) -> Any:
    """Queues the calls of a burst, and names an error by the exception's class."""
    config = function.get("config") or function
    at_once = _BROKER_CALLS_AT_ONCE if ".broker." in config["Handler"] else _CALLS_AT_ONCE
    with _turnstiles.setdefault(config["FunctionName"], threading.Semaphore(at_once)):
        result = inner(function, *arguments, **named)
    if result.get("error") and result["body"].get("errorType") == "Runtime.HandlerError":
        trace = result.get("log", "").rpartition("Traceback (most recent call last):")[2]
        if raised := re.search(r"^(?:\w+\.)*(\w+)", trace, re.MULTILINE):
            result["body"]["errorType"] = raised[1]
    if result.get("log"):
        print(result["log"], flush=True)
    return result


def _invoke_with_retries(inner: Any, arn: str, payload: str) -> Any:
    function, config, _ = lambda_svc._get_func_record_for_ref(arn)
    if not function or not config:
        return inner(arn, payload)
    return lambda_svc.invoke_async_with_retry(
        lambda_svc._execution_record_for_config(function, config), json.loads(payload)
    )


def _fill_in_scheduled_time(inner: Any, target: Any, *arguments: Any, **named: Any) -> Any:
    if given := target.get("Input"):
        minute = time.strftime("%Y-%m-%dT%H:%M:00Z", time.gmtime())
        target = target | {"Input": given.replace("<aws.scheduler.scheduled-time>", minute)}
    return inner(target, *arguments, **named)


def _note_execution(inner: Any, state: Any, given: Any, execution: Any, context: Any) -> Any:
    _thread.execution = execution
    return inner(state, given, execution, context)


def _note_token(inner: Any, resource: str, given: Any, token: str, state: Any) -> Any:
    _thread.token = token
    _waiting[token] = _Waiting(_thread.execution, state.get("HeartbeatSeconds"))
    try:
        return inner(resource, given, token, state)
    finally:
        _thread.token = None
        del _waiting[token]


def _fail_token_with_function(inner: Any, *arguments: Any) -> Any:
    try:
        return inner(*arguments)
    except machines._ExecutionError as error:
        if token := getattr(_thread, "token", None):
            _close(machines._task_tokens[token], error.error, error.cause)
        raise


def _refuse_closed_token(inner: Any, request: Any) -> Any:
    task, waiting = machines._task_tokens.get(request.get("taskToken")), _waiting.get(request.get("taskToken"))
    if not task or task["event"].is_set() or (waiting and waiting.execution["status"] != "RUNNING"):
        return machines.error_response_json("TaskTimedOut", "Task Timed Out", 400)
    return inner(request)


def _watch_tokens() -> None:
    """Ends a wait whose execution was stopped, or whose heartbeat is late."""
    while True:
        time.sleep(0.2)
        for token, waiting in list(_waiting.items()):
            if not (task := waiting.context.run(machines._task_tokens.get, token)):
                continue
            if task["heartbeat"] != waiting.beat:
                waiting.beat, waiting.beat_at = task["heartbeat"], time.monotonic()
            if waiting.execution["status"] != "RUNNING":
                _close(task, _STOPPED, "")
            elif waiting.heartbeat_seconds and time.monotonic() - waiting.beat_at > waiting.heartbeat_seconds:
                _close(task, "States.Timeout", "No heartbeat came")


def _close(task: Any, error: str, cause: str) -> None:
    if not task["event"].is_set():
        task["error"] = {"Error": error, "Cause": cause}
        task["event"].set()


def _resource_that_aws_checks(
    inner: Any, service: str, method: str, path: str, headers: Any, body: bytes, *more: Any
) -> Any:
    match headers.get("x-amz-target", "").rpartition(".")[2]:
        case "RunTask":
            revision = ecs._resolve_td_key(json.loads(body)["taskDefinition"])
            return f"arn:aws:ecs:{REGION}:{ACCOUNT}:task-definition/{revision}"
        case "StopTask":
            return json.loads(body)["task"]
        case "DescribeTasks":
            return json.loads(body)["tasks"][0]
    return inner(service, method, path, headers, body, *more)
