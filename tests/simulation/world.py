"""A whole instance in one process: the real functions, between stand-ins for AWS, the forge and the workers."""

import json
import os
import random
import time
from contextlib import ExitStack, nullcontext, suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from types import SimpleNamespace
from typing import get_args
from unittest.mock import Mock, patch

import time_machine
from botocore.exceptions import ClientError

from forgehand import metrics
from forgehand.aws import Aws, logger
from forgehand.config.spares import Day, SpareWorkers
from forgehand.errors import Refused, Transient
from forgehand.forges.times import iso
from forgehand.instance import Instance
from forgehand.receiving.hints import HINT
from forgehand.runs.run import Run
from forgehand.storage.bucket import Bucket
from forgehand.sweeping import SWEEP
from forgehand.workflows.compiler import compile_workflow
from forgehand.workflows.loading import load_catalog
from forgehand_functions import broker, router, step, sweeper
from tests.simulation.forge import Adapter, Site
from tests.simulation.functions import TIMEOUTS, Functions, current
from tests.simulation.machines import Machines
from tests.simulation.referee import Referee, Violation
from tests.simulation.scheduler import Scheduler
from tests.simulation.storage import S3, DynamoDb
from tests.simulation.workers import Ecs

START = 1_800_000_000.0
_PATIENCE_SECONDS = 1800
_SETTINGS = ("NAME", "TABLE", "BUCKET", "BUS", "CLUSTER", "SUBNETS", "SECURITY_GROUP", "PUBLIC_IP", "BROKER")
ENVIRONMENT = {f"FORGEHAND_{name}": "simulated" for name in _SETTINGS} | {
    "FORGEHAND_MACHINES": "arn:stateMachine:",
    "FORGEHAND_DASHBOARD": "https://dashboard",
    "AWS_REGION": "us-east-1",
}


@dataclass
class Weather:
    """How badly things go. The fractions are chances for each call, delivery or try."""

    faults: float = 0
    most_faults: int = 10
    faults_in: tuple[str, ...] = tuple(TIMEOUTS)
    calm_calls: int = 10
    """Faults begin after so many calls, so that they are not all spent on a run's first steps."""
    stalls: float = 0
    stalls_in: str = ""
    """How the names of the calls that may stall begin."""
    stale_tries: float = 0
    no_room: float = 0
    drops: float = 0
    repeats: float = 0
    delays: float = 0
    loses: bool = False
    """Webhooks may be lost. Otherwise the sweeper is shown no changes, so that it cannot cover for the router."""
    reports: tuple[int, int] = (0, 2)
    """How many a turn makes, at least and at most."""
    sweeps: bool = True
    sweep_seconds: int = 60
    """A rarer sweep lets a function's own retry come first."""
    max_workers: int = 2
    idle_seconds: int = 0
    spares: int = 0
    trace: int = int(os.environ.get("TRACE", 150))

    @classmethod
    def drawn(cls, rng):
        drops = rng.choice([0, 0, 0.3])
        return cls(
            faults=rng.choice([0, 0.01, 0.03, 0.1]),
            calm_calls=rng.choice([10, rng.randint(10, 700)]),
            stalls=rng.choice([0, 0.02, 0.1]),
            stale_tries=rng.choice([0, 0, 0.1]),
            no_room=rng.choice([0, 0, 0.2]),
            drops=drops,
            loses=drops > 0,
            repeats=rng.choice([0, 0.3]),
            delays=rng.choice([0, 0.3]),
            sweep_seconds=rng.choice([60, 60, 300]),
            max_workers=rng.choice([1, 2]),
            idle_seconds=rng.choice([0, 20]),
            spares=rng.choice([0, 0, 0, 1, 2]),
        )


@cache
def simulated_catalog():
    catalog = load_catalog(Path(__file__).with_name("forgehand.yml"))
    seconds = catalog.settings.limits.takeover_seconds
    return catalog, {name: compile_workflow(workflow, seconds) for name, workflow in catalog.workflows.items()}


class SimulatedInstance(Instance):
    """Equal to any other with its catalog, so that prompts are compiled once and not for each schedule."""

    def __init__(self, catalog, aws, world):
        super().__init__(catalog, aws)
        self._world = world

    def forge(self, connector, actor=None):
        return Adapter(self._world, actor or "smithy")

    def secret(self, bundle, secret):
        return "simulated"

    def __hash__(self):
        return id(self.catalog)

    def __eq__(self, other):
        return self.catalog is other.catalog


class World:
    def __init__(self, seed=0, weather=None):
        self.seed, self.rng = seed, random.Random(seed)
        self.weather = weather or Weather.drawn(self.rng)
        self.scheduler = Scheduler(START, lambda at: self._clock.move_to(at))
        self.functions = Functions(self.scheduler, self.rng, self.weather)
        self.referee, self.site = Referee(self), Site(self._send_webhook)
        self.approved_on_dashboard = []
        catalog, definitions = simulated_catalog()
        aws, self.s3 = Aws(), S3(self.functions.call)
        aws.dynamodb = self.dynamodb = DynamoDb(self.functions.call, 1, self.referee.item_written)
        aws.machines = self.machines = Machines(self, definitions, step.handler)
        aws.ecs = self.ecs = Ecs(self, broker.handler)
        aws.events, aws.bucket = SimpleNamespace(put_events=self._put_events), Bucket(self.s3, "simulated")
        self.instance = SimulatedInstance(catalog, aws, self)

    def play(self, story):
        """Runs the story to its end, and raises a `Violation` at the first broken promise."""
        random.seed(self.seed)
        with ExitStack() as stack:
            self._clock = stack.enter_context(time_machine.travel(START, tick=False))
            stack.enter_context(patch.dict(os.environ, ENVIRONMENT))
            stack.enter_context(patch.object(self.instance.settings, "worker", self._worker_settings()))
            stack.enter_context(patch("time.sleep", self.functions.sleep))
            quiet = dict.fromkeys(("info", "warning", "append_keys", "clear_state"), lambda *_, **__: None)
            stack.enter_context(patch.multiple(logger, **quiet, exception=_raise_unless_injected))
            stack.enter_context(patch.object(metrics, "single_metric", lambda *_, **__: nullcontext(Mock())))
            for function in (broker, router, step, sweeper):
                stack.enter_context(patch.object(function, "deployed", lambda: self.instance))
            self.scheduler.spawn(self._on_schedule)
            try:
                self.scheduler.run(lambda: (self.scheduler.sleep(1), story(self)))
            except Exception as error:
                error.add_note("\n".join([f"Seed {self.seed}, {self.weather}", *self.functions.trace]))
                raise

    def run(self, thread, workflow="smithy-development"):
        return self.instance.runs.find(Run.id_for(thread.subject, workflow))

    def until(self, look, what="", seconds=_PATIENCE_SECONDS):
        began = time.time()
        while not (found := look()):
            if (waited := time.time() - began) > seconds:
                runs = [(r.workflow, r.attempt, r.status, r.step, r.stage) for r in self.instance.runs.newest()]
                raise Violation(f"waited in vain for {what or 'the story to go on'}; the runs are {runs}")
            self.scheduler.sleep(0.3 + waited / 8)
        return found

    def moment(self):
        """Waits for some calls, to land in the middle of whatever is going on, or else for some seconds."""
        self.functions.after_calls(self.rng.randint(1, self.rng.choice([8, 40, 150]))).wait(self.rng.uniform(0, 15))

    def operate(self, name, action):
        """An operator's request to the API, which may be refused or fail."""

        def handle():
            with suppress(Refused):
                action()

        self.functions.note(f"OPERATOR {name}")
        self.functions.invoke("api", handle)

    def sweep(self, detail_type=SWEEP, detail=None):
        event = {"detail-type": detail_type, "detail": detail or {}, "time": iso(time.time())}

        def handle():
            if not detail:
                self.referee.sweep_begins()
            sweeper.handler(event, None)
            if not detail:
                self.referee.sweep_ends(current())

        self.functions.invoke_later("sweeper", handle)

    def wind_down(self):
        def is_clean():
            return not self.referee.left_over() and not self.functions.retries_due

        self.until(is_clean, "the clean-up")
        if self.weather.spares:
            self.want_spares(True)
            self.until(lambda: len(self.ecs.waiting()) == self.weather.spares, "as many spares as are wanted")
            self.want_spares(False)
            self.until(lambda: is_clean() and not self.ecs.running(), "the spares to leave after hours")
        self.referee.nothing_is_doubled()
        self.referee.endings_are_shown()

    def want_spares(self, wanted):
        """Their hours begin or end."""
        self.functions.note(f"HOURS {'begin' if wanted else 'end'}")
        self.instance.settings.worker.spare_workers.days = list(get_args(Day)) if wanted else []

    def _worker_settings(self):
        spares = SpareWorkers(count=self.weather.spares, days=list(get_args(Day)), from_hour=0, to_hour=24)
        own = {"max_workers": self.weather.max_workers, "idle_seconds": self.weather.idle_seconds}
        return self.instance.settings.worker.model_copy(update=own | {"spare_workers": spares})

    def _on_schedule(self):
        self.sweep("Scheduled Event")
        while True:
            self.scheduler.sleep(self.weather.sweep_seconds)
            if self.weather.sweeps:
                self.sweep("Scheduled Event")

    def _send_webhook(self, hint, about=""):
        dropped = self.rng.random() < self.weather.drops
        self.functions.note(f"FORGE {hint.kind} {hint.subject} {about}{' (dropped)' if dropped else ''}")
        for _ in range(0 if dropped else 1 + (self.rng.random() < self.weather.repeats)):
            self.route({"detail": hint.to_detail()})

    def route(self, event):
        delay = self.rng.choice([1, 10, 100] if self.rng.random() < self.weather.delays else [0.1])
        self.functions.invoke_later("router", lambda: router.handler(event, None), self.rng.uniform(0, delay))

    def _put_events(self, Entries):
        def put():
            for entry in Entries:
                if entry["DetailType"] == SWEEP:
                    self.sweep(SWEEP, json.loads(entry["Detail"]))
                elif entry["DetailType"] == HINT:
                    self.route({"detail": json.loads(entry["Detail"])})
            return {"FailedEntryCount": 0}

        return self.functions.call("publish", put)


def _raise_unless_injected(*_, **__):
    """The sweeper logs an error and carries on, which must not hide a fault of its own."""
    with suppress(ClientError, Transient):
        raise
