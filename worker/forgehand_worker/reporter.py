"""Tells the broker what the agent does and what it costs, and hears whether to go on."""

import asyncio
import itertools
import re
import time
from contextlib import suppress
from typing import Any, Literal

from forgehand.jobs import Line, Progress
from forgehand_worker.broker import Broker
from forgehand_worker.model.proxy import Proxy

_EVERY_SECONDS = 1.0
_QUIET_REPORTS = 2
_LONGEST_LINE = 8000
_LONGEST_BATCH = 60_000
_LOOKS_SECRET = re.compile(
    # A tool's input is JSON, where a line may begin right after the `n` of `\n`.
    r"(?:\b|(?<=\\[nrt]))"
    r"(?:sk-[\w-]{20,}|gh[pousr]_[\w.-]{20,}|github_pat_\w{20,}|gl[a-z]{2,5}-[\w.-]{20,}|xox[a-z]-[\w-]{10,}"
    r"|A[KS]IA[A-Z0-9]{16}|eyJ[\w-]{10,}\.[\w-]{10,}\.[\w-]+)"
    r"|-----BEGIN [A-Z ]*PRIVATE KEY-----[^-]*|(?<=://)[^/\s:@]{1,200}:[^/\s@]{1,200}(?=@)"
)


class Reporter:
    def __init__(self, broker: Broker, proxy: Proxy) -> None:
        self.secrets = {proxy.token}
        self._broker = broker
        self._proxy = proxy
        self._lines: list[Line] = []
        self._batches = itertools.count(1)

    def redact(self, value: Any) -> Any:
        """Takes out our own secrets only, since a plan may well show a made-up key."""
        if isinstance(value, dict):
            return {name: self.redact(inner) for name, inner in value.items()}
        if isinstance(value, list):
            return [self.redact(inner) for inner in value]
        for secret in self.secrets if isinstance(value, str) else ():
            value = value.replace(secret, "[redacted]")
        return value

    def say(self, kind: Literal["prompt", "text", "tool", "tool_result", "note"], text: str, **about: str) -> None:
        # Twice the length, so that a secret at the cut is still whole when it is looked for.
        text = _LOOKS_SECRET.sub("[redacted]", self.redact(text[: 2 * _LONGEST_LINE]))
        text = text if len(text) <= _LONGEST_LINE else text[:_LONGEST_LINE] + "\n[…]"
        self._lines.append(Line(kind=kind, text=text, at=time.time(), **about))

    async def report_until(self, done: asyncio.Event, job: str, interrupt: asyncio.Event) -> Progress:
        """Gives the last report, which goes with the result."""
        meter = self._proxy.meter
        for beat in itertools.count(1):
            if sum(len(line.text) + 100 for line in self._lines) <= _LONGEST_BATCH:
                with suppress(TimeoutError):
                    await asyncio.wait_for(done.wait(), _EVERY_SECONDS)
            report = self._next_report(job)
            if done.is_set() and not self._lines:
                break
            if report.lines or beat % _QUIET_REPORTS == 0:
                orders = await self._broker.progress(report)
                if orders.left_usd is not None:
                    meter.limit_usd = min(meter.limit_usd, report.cost_usd + orders.left_usd)
                if orders.interrupt:
                    interrupt.set()
        return report

    def _next_report(self, job: str) -> Progress:
        sizes = itertools.accumulate(len(line.text) + 100 for line in self._lines)
        count = sum(size <= _LONGEST_BATCH for size in sizes)
        lines, self._lines = self._lines[:count], self._lines[count:]
        return Progress(job=job, batch=next(self._batches), lines=lines, cost_usd=self._proxy.meter.total_usd)
