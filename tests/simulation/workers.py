"""Fargate in memory. Each task is a supervisor that speaks to the real broker, with a stand-in for the agent."""

import json
import time
from dataclasses import dataclass
from types import SimpleNamespace

from botocore.exceptions import ClientError

from forgehand import jobs
from tests.simulation import agent
from tests.simulation.functions import Failure, refusal


class Gone(Exception):
    """The task was stopped or dismissed."""


@dataclass
class Task:
    arn: str
    started_by: str
    worker: str
    """Another name than it was started by, once a spare has been given a run."""
    stopped: str | None = None
    job: jobs.Job | None = None
    frozen_for: float = 0

    @property
    def is_spare(self):
        return self.worker.startswith(jobs.SPARE)

    @property
    def run(self):
        return self.worker.partition("-")[0]

    @property
    def generation(self):
        return int(self.worker.partition("-")[2])


class Ecs:
    class exceptions:
        class InvalidParameterException(ClientError):
            pass

    def __init__(self, world, broker):
        self.tasks, self._world, self._broker, self._call = {}, world, broker, world.functions.call
        self.refusals, self.has_hung = ["capacity", "quota"], False

    def run_task(self, startedBy, overrides, **_):
        def run():
            if self._world.rng.random() < self._world.weather.no_room:
                return self._refuse()
            given = {pair["name"]: pair["value"] for pair in overrides["containerOverrides"][0]["environment"]}
            task = Task(f"task-{time.time():.0f}-{len(self.tasks)}", startedBy, startedBy)
            self.tasks[task.arn] = task
            supervisor = Supervisor(self._world, self._broker, task, given["FORGEHAND_TICKET"])
            self._world.scheduler.spawn(supervisor.serve, after=self._world.rng.choice([0.05, 1, 10]))
            return {"tasks": [{"taskArn": task.arn}]}

        return self._call("run task", run)

    def stop_task(self, cluster, task, reason):
        def stop():
            if task not in self.tasks:
                raise refusal("InvalidParameterException", self.exceptions.InvalidParameterException)
            self.tasks[task].stopped = self.tasks[task].stopped or reason

        self._call("stop task", stop)

    def describe_tasks(self, cluster, tasks):
        known = [self.tasks[arn] for arn in tasks if arn in self.tasks]
        return self._call("describe tasks", lambda: {"tasks": [_described(task) for task in known]})

    def get_paginator(self, operation):
        pages = self._call("list tasks", lambda: [{"taskArns": [task.arn for task in self.running()]}])
        return SimpleNamespace(paginate=lambda **_: pages)

    def _refuse(self):
        if self._world.rng.choice(self.refusals) == "capacity":
            return {"tasks": [], "failures": [{"reason": "Capacity is unavailable at this time"}]}
        quota = "You've reached the limit on the number of vCPUs you can run concurrently"
        raise ClientError({"Error": {"Code": "InvalidParameterException", "Message": quota}}, "RunTask")

    def running(self):
        return [task for task in self.tasks.values() if not task.stopped]

    def waiting(self):
        return [task for task in self.running() if task.is_spare]


def _described(task):
    state = {"desiredStatus": "STOPPED" if task.stopped else "RUNNING", "stoppedReason": task.stopped}
    return {"taskArn": task.arn, "startedBy": task.started_by, **state}


class Supervisor:
    def __init__(self, world, broker, task, ticket):
        self._world, self._broker, self._task, self._ticket = world, broker, task, ticket
        self._batch, self._cost = 0, 0

    def serve(self):
        try:
            if self._task.is_spare:
                self._await_assignment()
            self._ask("hello", jobs.Hello(ticket=self._ticket))
            idle_since = time.time()
            while not (offer := jobs.Next(**self._ask("next", jobs.Idle(seconds=time.time() - idle_since)))).retire:
                if offer.job:
                    self._do(offer.job)
                    idle_since = time.time()
        except Gone:
            pass
        self._task.stopped = self._task.stopped or "it exited"

    def _await_assignment(self):
        """It asks less often than a real one, which is cheaper to simulate and leaves more room for a race."""
        while not (assignment := jobs.Assignment(**self._ask("spare", jobs.Hello(ticket=self._ticket)))).worker:
            self._world.scheduler.sleep(self._world.rng.uniform(1, 20))
        self._task.worker, self._ticket = assignment.worker, assignment.ticket

    def _do(self, job):
        self._task.job = job
        self._world.referee.job_taken(self._task, job)
        self._cost += 0.01
        result = self._work(job)
        self._ask("finish", jobs.Finished(progress=self._progress(job), result=result))
        self._task.job = None

    def _work(self, job):
        world, checkout, interrupted = self._world, job.checkout, jobs.Result(status="interrupted")
        for _ in range(world.rng.randint(*world.weather.reports)):
            world.scheduler.sleep(world.rng.uniform(0, 2))
            if self._ask("progress", self._progress(job))["interrupt"]:
                return interrupted
        outputs = agent.outputs(world.site, self._task.worker, job)
        if not checkout.push or not (edits := agent.edits(world.site, job)):
            return jobs.Result(outputs=outputs, start="read", head="read")
        asked_at = time.time()
        if self._ask("git", jobs.GitRequest(job=job.id, folder=checkout.folder, write=True)) is None:
            return interrupted
        world.referee.push_granted(self._task, job, asked_at)
        branch = checkout.ref.removeprefix("refs/heads/")
        start = world.site.heads.get((checkout.repository, branch))
        world.site.push(checkout.repository, branch, job.rules.author, edits)
        return jobs.Result(outputs=outputs, start=start, head=world.site.heads[checkout.repository, branch])

    def _progress(self, job):
        self._batch += 1
        return jobs.Progress(job=job.id, batch=self._batch, lines=[], cost_usd=self._cost)

    def _ask(self, operation, request):
        """None if the job is no longer wanted."""
        world, task = self._world, self._task
        headers = {"authorization": f"Bearer {task.worker}.{task.arn:x<40}"}
        event = {"pathParameters": {"operation": operation}, "headers": headers, "body": request.model_dump_json()}
        pause, task.frozen_for = task.frozen_for, 0
        world.scheduler.sleep(pause)
        while not task.stopped:
            asked_at = time.time()
            response = world.functions.invoke("broker", lambda: self._broker(event, None))
            if isinstance(response, Failure) or response["statusCode"] == 503:
                world.scheduler.sleep(0.5)
                continue
            assert response["statusCode"] in (200, 401, 409), response["body"]
            if response["statusCode"] == 401 or task.stopped:
                break
            if not task.is_spare:
                world.referee.worker_served(task, asked_at)
            return json.loads(response["body"]) if response["statusCode"] == 200 else None
        raise Gone
