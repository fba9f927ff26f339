"""One tiny real run, which confirms on AWS what no emulator can."""

import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import Any, TypeVar

from forgehand.errors import Problem, Refused
from forgehand.forges.forge import Forge
from forgehand.posting.templates import render
from forgehand.runs.state import PAUSE
from forgehand.runs.store import partition
from forgehand.storage.table import Table
from forgehand.workers.slot import Slot
from forgehand_cli.account import Account
from forgehand_cli.children import wait_until
from forgehand_cli.client import Client
from forgehand_cli.operating.findings import Finding, Note, check, until_one_fails

T = TypeVar("T")

_PATIENCE_SECONDS = 900
_CAUGHT = ("States.Timeout", "States.HeartbeatTimeout")


class Smoke:
    """`forge` acts as a person who may write to the repository, and `label` starts Smithy."""

    def __init__(self, account: Account, api: Client, forge: Forge, repository: str, label: str) -> None:
        self._account, self._api, self._forge = account, api, forge
        self._repository, self._label = repository, label
        self._path = ""

    def findings(self) -> Iterator[Finding]:
        steps = {
            "webhook to run": self._starts,
            "worker": self._plans,
            "fresh worker": self._resumes,
            "heartbeat": self._lapses,
            "cancel": self._cancels,
        }
        try:
            yield from until_one_fails(check(f"smoke, {name}", step) for name, step in steps.items())
        finally:
            if self._path:
                with suppress(Refused):
                    self._api.call("POST", f"{self._path}/cancel")

    def _starts(self) -> str:
        body = render("smoke.issue")
        self._issue = self._forge.open_issue(self._repository, "Forgehand smoke test", body, [])
        self._began = time.monotonic()
        self._forge.add_label(self._issue.subject, self._label)

        def its_run() -> Any:
            runs = self._api.get("/runs", repository=self._repository)["runs"]
            return next((run for run in runs if run["number"] == self._issue.subject.number), None)

        self._run = wait_until(its_run, f"a run for {self._issue.url}. Check the repository's webhook", 180, 0.5)
        self._path = f"/runs/{self._run['id']}"
        return f"{self._issue.url} started a run after {time.monotonic() - self._began:.0f} s."

    def _plans(self) -> str:
        """The harness starts only if `setpriv` succeeds, and a waiting step ends only by answering its own token."""
        self._until(lambda run: run["gate"], "the plan")
        cold = self._milestones("worker.started")[0]["at"] - self._run["started_at"]
        return (
            f"it started in {cold:.0f} s, ran the agent confined, and had a plan after "
            f"{time.monotonic() - self._began:.0f} s. A step can answer its token before its function returns."
        )

    def _resumes(self) -> str:
        if task := self._task():
            self._account.client("ecs").stop_task(cluster=self._account.outputs["Cluster"], task=task, reason="Smoke")
        self._api.call("POST", "/sweep")
        self._forge.comment(self._issue.subject, render("smoke.comment"))
        self._until(lambda run: run["gate"] and run["gate"]["revision"] > 1, "the revised plan")
        batches = self._api.each(f"{self._path}/transcript", "batches")
        prompts = [line["text"] for batch in batches for line in batch["lines"] if line["kind"] == "prompt"]
        if len(self._milestones("worker.started")) < 2:
            raise Note("the first worker took the turn while it was stopping, so nothing was resumed.")
        # The issue is said only at the start of a session.
        if prompts[-1][:200] == prompts[0][:200]:
            raise Problem("it began a new session. Its log tells why the saved one could not be read.")
        return "it resumed the saved session."

    def _lapses(self) -> str:
        self._api.call("POST", f"{self._path}/takeover")
        self._until(lambda run: self._milestones("takeover.lapsed") and run["gate"], "the takeover to lapse")
        missed = self._timeouts()
        if not missed:
            raise Note("the sweeper ended the pause before Step Functions missed its heartbeat.")
        if unknown := missed.difference(_CAUGHT):
            raise Problem(f"a missed heartbeat is called {unknown.pop()}, which the state {PAUSE} does not expect.")
        return f"a missed one is called {missed.pop()}, and the run went on with a new token."

    def _cancels(self) -> str:
        cost = self._api.call("POST", f"{self._path}/cancel")["cost_usd"]
        wait_until(lambda: not self._task() and not self._executions("RUNNING"), "the run's task to stop", 180, 0.5)
        return f"execution and task are stopped. The model cost ${cost:.2f}. Close the issue and delete its branch."

    def _until(self, look: Callable[[Any], T], what: str) -> T:
        def while_open() -> T:
            if (run := self._api.get(self._path))["ended_at"]:
                raise Problem(f"the run is {run['status']}: {run['stage']}")
            return look(run)

        return wait_until(while_open, what, _PATIENCE_SECONDS, 0.5)

    def _milestones(self, name: str) -> list[Any]:
        return [entry for entry in self._api.each(f"{self._path}/timeline", "entries") if entry["name"] == name]

    def _task(self) -> str | None:
        """The run's task, unless it has been told to stop."""
        table = Table(self._account.client("dynamodb"), self._account.outputs["Table"])
        if not (task := (table.get((partition(self._run["id"]), "worker"), Slot) or Slot()).task):
            return None
        found = self._account.client("ecs").describe_tasks(cluster=self._account.outputs["Cluster"], tasks=[task])
        return task if any(each["desiredStatus"] == "RUNNING" for each in found["tasks"]) else None

    def _executions(self, status: str) -> list[str]:
        pages = self._account.client("stepfunctions").get_paginator("list_executions")
        found = pages.paginate(
            stateMachineArn=self._account.outputs["Machines"] + self._run["workflow"], statusFilter=status
        )
        return [each["executionArn"] for each in found.search("executions") if each["name"].startswith(self._run["id"])]

    def _timeouts(self) -> set[str]:
        history = self._account.client("stepfunctions").get_paginator("get_execution_history")
        errors = "events[].[taskTimedOutEventDetails.error, taskFailedEventDetails.error][]"
        found = (history.paginate(executionArn=arn).search(errors) for arn in self._executions("RUNNING"))
        return {error for each in found for error in each if error and error.startswith("States.")}
