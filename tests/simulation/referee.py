"""The protocol's promises, checked from outside the code that keeps them."""

import json
import re
import time
from collections import Counter, defaultdict

from forgehand.workers.fleet import fleet_of
from forgehand.workers.slot import CHAT
from tests.simulation.forge import MAINTAINER
from tests.simulation.functions import current

LABEL = "Plan Approved"
_MARKER = re.compile(r"<!-- forgehand [^>]*-->")
_FINDING = re.compile(r"finding-\S+-end")
_SAYS_HOW_IT_ENDED = "**I had to stop**"


class Violation(AssertionError):
    pass


def require(holds, otherwise):
    if not holds:
        raise Violation(otherwise)


class Referee:
    def __init__(self, world):
        self._world = world
        self._halted, self._news, self._first_served = {}, defaultdict(list), defaultdict(dict)
        self._launched, self._repaired_up_to = Counter(), 0
        self._owners = {}

    def item_written(self, item):
        run_id, key = item["pk"]["S"].removeprefix("run#"), item["sk"]["S"]
        if key == "run":
            run = json.loads(item["body"]["S"])
            until = float("inf") if run["status"] == "cancelled" else (run["takeover"] or {}).get("until", 0)
            since = self._halted_since(run_id) or time.time()
            self._halted[run_id] = since, until
        elif key == "worker":
            slot = json.loads(item["body"]["S"])
            self._launched[run_id] = slot["state"] in ("starting", "live")
            require(self._launched.total() <= self._world.weather.max_workers, "more workers than the cap")
            if slot["task"]:
                self._task_given(slot["task"], f"{run_id}-{slot['generation']}")
        elif key == "spares":
            self._pool_written(json.loads(item["body"]["S"])["spares"].values())
        elif key.startswith("entry#") and json.loads(item["body"]["S"])["wakes"]:
            self._news[run_id].append(time.time())

    def effect_begins(self, what, text):
        """A step looks and then acts, so the one effect that it had just been cleared for may still go out."""
        step = current()
        if (since := self._halted_since(step.run)) and not text.startswith(_SAYS_HOW_IT_ENDED):
            cleared = step.last_effect_at < since and step.read_run_at[step.run] < since
            require(cleared, f"`{what}` was begun after a cancel or during a takeover")
        step.last_effect_at = time.time()

    def push_granted(self, task, job, asked_at):
        since = self._halted_since(task.run)
        require(not since or asked_at < since or job.id.startswith(CHAT), "a push was allowed after the run had halted")

    def worker_served(self, task, asked_at):
        """Workers rank by generation, not by their first answer: one that was cleared in time may arrive late."""
        served = self._first_served[task.run]
        served.setdefault(task.arn, (task.generation, time.time()))
        rivals = (at for arn, (generation, at) in served.items() if arn != task.arn and generation >= task.generation)
        require(all(asked_at <= at for at in rivals), "a run had two live workers")

    def job_taken(self, task, job):
        prompts = "".join(turn.opening + turn.prompt for turn in job.turns)
        require("intrusion" not in prompts, "a stranger's words entered a prompt")
        run = self._world.instance.runs.get(task.run)
        if job.checkout.push and "Implement this plan" in prompts:
            plan = re.search(r"plan-[\w-]+[\d.]+", prompts)[0]
            require(self._is_approved(run, plan), "a plan was implemented that nobody had approved")

    def sweep_begins(self):
        """Unless work was abandoned, every wake comes from whoever brought the news, and none from the sweeper."""
        functions = self._world.functions
        busy = functions.retries_due > 1 or any(each is not current() for each in functions.active)
        if busy or self._world.machines.is_retrying() or (functions.abandoned_at or 0) > self._repaired_up_to:
            return
        for task in self._world.machines.tokens.values():
            looked_at = task.invocation and task.invocation.read_mailbox_at
            if looked_at and not task.outcome.kept:
                require(all(at < looked_at for at in self._news[task.run]), "a step slept through its news")

    def sweep_ends(self, sweep):
        if not sweep.faulted:
            self._repaired_up_to = sweep.began

    def nothing_is_doubled(self):
        made = []
        for thread in self._world.site.threads.values():
            made += _MARKER.findall(thread.body) + re.findall(r"rule-\d+-end", thread.title)
            for comment in thread.comments:
                # The comments of a review share their marker, and are told apart by what they found.
                names = _FINDING.findall(comment.text)
                names += [] if names and comment.path else _MARKER.findall(comment.text)
                made += [(thread.subject, name) for name in names]
                made += re.findall(r"answer-\d+\b", comment.text)
        for what, times in Counter(made).items():
            require(times == 1, f"{what} was made twice")

    def left_over(self):
        """What is still there once every run has ended."""
        world, fleet = self._world, fleet_of(self._world.instance)
        runs = [run.id for run in world.instance.runs.unsettled()]
        tasks = [task for task in world.ecs.running() if not task.is_spare]
        return [*runs, *tasks, *world.machines.running(), *fleet.placed, *fleet.queue]

    def endings_are_shown(self):
        site = self._world.site
        for status in (c for thread in site.threads.values() for c in thread.comments if "[Timeline]" in c.text):
            # A step that writes over the ending puts it back, unless it dies in between.
            writer = site.written_by[status.id]
            shown = re.search(r"\*\*(Done|Failed|Cancelled)", status.text)
            require(shown or writer.faulted, f"an ended attempt shows {status.text[:40]!r}")

    def _pool_written(self, spares):
        given = [(spare["task"], spare["assignment"]) for spare in spares if spare["assignment"]]
        require(len(spares) - len(given) <= self._world.weather.spares, "more spares than are wanted")
        require(len({assignment["ticket"] for _, assignment in given}) == len(given), "one start took two spares")
        for task, assignment in given:
            self._task_given(task, assignment["worker"])

    def _task_given(self, task, worker):
        require(self._owners.setdefault(task, worker) == worker, "a task was given to two runs")

    def _halted_since(self, run_id):
        since, until = self._halted.get(run_id, (None, 0))
        return since if until > time.time() else None

    def _is_approved(self, run, plan):
        shown = ""
        for event in self._world.site.threads[run.subject].events:
            if event.comment and event.comment.text.startswith("## Plan"):
                shown = event.comment.text
            elif (event.kind, event.target, event.author.id) == ("issue.labeled", LABEL, MAINTAINER) and plan in shown:
                return True
        return any(run_id == run.id and plan in text for run_id, text in self._world.approved_on_dashboard)
