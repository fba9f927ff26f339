"""Step Functions in memory: an interpreter of what the compiler emits, with AWS's rules for tokens and retries."""

import itertools
import json
import time
from collections import Counter
from dataclasses import dataclass, field
from types import SimpleNamespace

from botocore.exceptions import ClientError

from tests.simulation.functions import Failure, Invocation, current, refusal
from tests.simulation.scheduler import Promise

_ERRORS = ("ExecutionAlreadyExists", "ExecutionDoesNotExist", "InvalidToken", "TaskDoesNotExist", "TaskTimedOut")


@dataclass
class Task:
    run: str
    outcome: Promise
    beat_at: float
    call: dict | None = None
    invocation: Invocation | None = None


@dataclass
class Execution:
    run: str
    status: str = "RUNNING"
    tasks: list[Task] = field(default_factory=list)


class Machines:
    exceptions = SimpleNamespace(**{name: type(name, (ClientError,), {}) for name in _ERRORS})

    def __init__(self, world, definitions, step):
        self.executions, self.tokens = {}, {}
        self.gave_up = set()
        """The runs of which a step failed more often than it is retried."""
        self._world, self._definitions, self._step = world, definitions, step
        self._call, self._numbers = world.functions.call, itertools.count()

    def start_execution(self, stateMachineArn, name, input):
        def start():
            if name in self.executions:
                raise self._error("ExecutionAlreadyExists")
            document = json.loads(input)
            execution = self.executions[name] = Execution(document["run"])
            definition = self._definitions[stateMachineArn.rpartition(":")[2]]
            self._world.scheduler.spawn(self._interpret, execution, definition, document)

        self._call("start execution", start)

    def describe_execution(self, executionArn):
        return self._call("describe execution", lambda: {"status": self._execution(executionArn).status})

    def stop_execution(self, executionArn, cause):
        self._call("stop execution", lambda: self.abort(self._execution(executionArn)))

    def send_task_success(self, taskToken, output):
        self._call("answer token", lambda: self._open(taskToken).outcome.keep(json.loads(output)))

    def send_task_heartbeat(self, taskToken):
        self._call("heartbeat", lambda: setattr(self._open(taskToken), "beat_at", time.time()))

    def abort(self, execution):
        """A function that the execution has called runs on."""
        if execution.status == "RUNNING":
            execution.status = "ABORTED"
            for task in execution.tasks:
                task.outcome.keep(Failure("aborted"))

    def running(self, run=None):
        return [e for e in self.executions.values() if e.status == "RUNNING" and run in (None, e.run)]

    def is_retrying(self):
        """Whether a step has failed, and its next try is still to come."""
        return any(isinstance(task.outcome.value, Failure) for each in self.running() for task in each.tasks)

    def _interpret(self, execution, definition, document):
        name = definition["StartAt"]
        while name and execution.status == "RUNNING":
            state = definition["States"][name]
            name, document = getattr(self, f"_{state['Type'].lower()}")(execution, state, document)

    def _succeed(self, execution, state, document):
        execution.status = "SUCCEEDED"
        return None, document

    def _choice(self, execution, state, document):
        fitting = (c["Next"] for c in state["Choices"] if _select(c["Variable"], document) == c["StringEquals"])
        return next(fitting, state["Default"]), document

    def _task(self, execution, state, document):
        tries = Counter()
        while execution.status == "RUNNING":
            answer = self._try(execution, state, document)
            if not isinstance(answer, Failure):
                return state["Next"], _select(state.get("OutputPath", "$"), answer)
            retrier = _for_error(state["Retry"], answer.error)
            if (tried := tries[id(retrier)]) < retrier["MaxAttempts"]:
                tries[id(retrier)] += 1
                pause = retrier["IntervalSeconds"] * retrier["BackoffRate"] ** tried
                self._world.scheduler.sleep(min(pause, retrier.get("MaxDelaySeconds", pause)))
                continue
            if tried:
                self.gave_up.add(execution.run)
            if catcher := _for_error(state.get("Catch", []), answer.error):
                assert catcher["ResultPath"] is None
                return catcher["Next"], document
            execution.status = "FAILED"
        return None, document

    def _try(self, execution, state, document):
        world, token, began = self._world, f"token-{next(self._numbers)}", time.time()
        task = Task(execution.run, Promise(world.scheduler), began)
        waits = state["Resource"].endswith(".waitForTaskToken")
        given = state["Parameters"]["Payload"].items()
        context = {"$": document, "$$.Task.Token": token}
        payload = {key.removesuffix(".$"): context[value] if key.endswith(".$") else value for key, value in given}

        def step():
            task.invocation = current()
            return self._step(payload, None)

        def invoke():
            answer = world.functions.invoke("step", step, execution.run)
            if isinstance(answer, Failure) or not waits:
                task.outcome.keep(answer if isinstance(answer, Failure) else {"Payload": answer})

        execution.tasks, task.call = [task], payload
        self.tokens[token] = task
        # Lambda may report an error and yet run the function, now or later.
        misreports = world.rng.random() < world.weather.stale_tries
        world.scheduler.spawn(invoke, after=world.rng.uniform(0.01, 6 if misreports else 0.05))
        if misreports:
            task.outcome.keep(Failure("Lambda.ServiceException"))
        while not task.outcome.kept:
            limits = began + state.get("TimeoutSeconds", 10**8), task.beat_at + state.get("HeartbeatSeconds", 10**8)
            if min(limits) <= time.time() + 0.001:
                task.outcome.keep(Failure("States.Timeout"))
            task.outcome.wait(min(limits) - time.time())
        del self.tokens[token]
        return task.outcome.value

    def _open(self, token):
        if token not in self.tokens or self.tokens[token].outcome.kept:
            raise self._error("TaskTimedOut")
        return self.tokens[token]

    def _execution(self, arn):
        if (name := arn.rpartition(":")[2]) not in self.executions:
            raise self._error("ExecutionDoesNotExist")
        return self.executions[name]

    def _error(self, name):
        return refusal(name, getattr(self.exceptions, name))


def _for_error(rules, error):
    return next((rule for rule in rules if {error, "States.ALL"} & set(rule["ErrorEquals"])), None)


def _select(path, document):
    for name in path.split(".")[1:]:
        document = document[name]
    return document
