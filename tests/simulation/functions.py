"""Lambda, and the network between a function and all that it calls: where the delays and the faults come in."""

from collections import Counter, deque
from dataclasses import dataclass, field

from botocore.exceptions import ClientError
from greenlet import getcurrent

from forgehand.errors import Transient
from forgehand.forges.errors import ForgeUnavailable
from tests.simulation.scheduler import Promise

TIMEOUTS = {"router": 120, "step": 300, "broker": 28, "api": 28, "sweeper": 240}
FAULTS = ("crash before", "crash after", "throttled", "answer lost")
# boto3 gives these a token, so its own repeat of one does nothing.
_IDEMPOTENT = ("transact", "run task")


class Crash(BaseException):
    """The function's process is gone."""


@dataclass(eq=False)
class Invocation:
    function: str
    began: float
    run: str | None = None
    crashed: bool = False
    faulted: bool = False
    read_mailbox_at: float | None = None
    read_run_at: dict = field(default_factory=dict)
    last_effect_at: float = 0


@dataclass
class Failure:
    error: str


@dataclass
class Trap:
    function: str
    call: str
    fault: str | float
    """One of `FAULTS`, or the seconds for which the request is held up."""
    skip: int
    sprung: Promise


def current():
    """None in a story, whose looks take no time and never fail."""
    return getattr(getcurrent(), "invocation", None)


class Functions:
    def __init__(self, scheduler, rng, weather):
        self._scheduler, self._rng, self._weather = scheduler, rng, weather
        self._began = scheduler.now
        self.active, self.calls, self.faults = [], Counter(), Counter()
        self.trace = deque(maxlen=weather.trace)
        self.retries_due = 0
        self.abandoned_at = None
        """When work was last left half done with no retry to come, which is the sweeper's to repair."""
        self._traps, self._countdowns, self._made = [], [], 0

    def invoke(self, function, handler, run=None):
        """What the handler returns, or a `Failure`. An error that no fault explains fails the test."""
        invocation = getcurrent().invocation = Invocation(function, self._scheduler.now, run)
        self.active.append(invocation)
        try:
            return handler()
        except Crash:
            return Failure("Sandbox.Timedout")
        except (Transient, ClientError) as error:
            return Failure(type(error).__name__)
        finally:
            getcurrent().invocation = None
            self.active.remove(invocation)
            if invocation.faulted and function in ("sweeper", "api", "broker"):
                self.abandoned_at = self._scheduler.now

    def invoke_later(self, function, handler, after=0):
        """As for an event: tried three times, then left in the dead-letter queue."""

        def with_retries():
            self.retries_due += 1
            for pause in (0, 60, 120):
                self._scheduler.sleep(pause)
                if not isinstance(self.invoke(function, handler), Failure):
                    break
            else:
                self.abandoned_at, self._weather.loses = self._scheduler.now, True
            self.retries_due -= 1

        self._scheduler.spawn(with_retries, after=after)

    def call(self, name, apply, forge=False):
        if not (invocation := current()):
            return apply()
        self.calls[invocation.function, name] += 1
        self._made += 1
        self._count_down()
        fault = self._fault(invocation, name)
        self._travel(invocation, name, fault if isinstance(fault, int | float) else 0)
        self.note(f"{invocation.function}@{invocation.began % 1000:.2f}: {name}{f' <- {fault}' if fault else ''}")
        if fault == "crash before":
            self._crash(invocation)
        if fault == "throttled":
            raise ForgeUnavailable("Limited") if forge else refusal("ThrottlingException")
        answer = apply()
        self._travel(invocation, name)
        if fault == "crash after":
            self._crash(invocation)
        if fault == "answer lost" and forge:
            raise ForgeUnavailable("Timed out")
        return apply() if fault == "answer lost" and not name.startswith(_IDEMPOTENT) else answer

    def sleep(self, seconds):
        """A sleep may last longer than asked for, which also makes the broker's long poll cheap to simulate."""
        self._scheduler.sleep(seconds + self._rng.uniform(0, 3 if current().function == "broker" else 0.1))

    def trap(self, function, call, fault, skip=0):
        """Brings the fault on the next such call, and keeps the promise when that call is made."""
        self._traps.append(Trap(function, call, fault, skip, Promise(self._scheduler)))
        return self._traps[-1].sprung

    def after_calls(self, count):
        self._countdowns.append([count, Promise(self._scheduler)])
        return self._countdowns[-1][1]

    def note(self, text):
        self.trace.append(f"{self._scheduler.now % 10000:9.3f} {text}")

    def _count_down(self):
        for countdown in list(self._countdowns):
            countdown[0] -= 1
            if countdown[0] <= 0:
                self._countdowns.remove(countdown)
                countdown[1].keep()

    def _fault(self, invocation, name):
        fault, weather = self._trapped(invocation, name), self._weather
        # The first sweep is spared, as nothing from before it is looked for.
        exposed = invocation.function in weather.faults_in and self._made > weather.calm_calls
        exposed &= invocation.began > self._began
        if not fault and exposed and self.faults.total() < weather.most_faults:
            # A fault at a read is much the same as one after the write before it.
            is_read = name.startswith(("get", "query", "read", "describe", "list"))
            if self._rng.random() < weather.faults / (8 if is_read else 1):
                fault = self._rng.choice(FAULTS)
        if fault in FAULTS:
            self.faults[fault] += 1
            invocation.faulted = True
        return fault

    def _trapped(self, invocation, name):
        for trap in self._traps:
            if trap.function == invocation.function and name.startswith(trap.call):
                trap.skip -= 1
                if trap.skip < 0:
                    self._traps.remove(trap)
                    trap.sprung.keep()
                    return trap.fault
        return None

    def _travel(self, invocation, name, held_up=0):
        if invocation.crashed:
            raise Crash
        stalls = self._rng.random() < self._weather.stalls and name.startswith(self._weather.stalls_in)
        self._scheduler.sleep(held_up or self._rng.uniform(0.001, 4 if stalls else 0.02))
        if self._scheduler.now > invocation.began + TIMEOUTS[invocation.function]:
            self._crash(invocation)

    def _crash(self, invocation):
        invocation.crashed = invocation.faulted = True
        raise Crash


def refusal(code, kind=ClientError):
    return kind({"Error": {"Code": code, "Message": code}}, "Call")
