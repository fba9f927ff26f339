"""Runs ordinary blocking code side by side on a clock of our own, in an order that a seed decides."""

import heapq
import itertools

from greenlet import getcurrent, greenlet


class Scheduler:
    def __init__(self, now, set_clock):
        self.now, self._set_clock = now, set_clock
        self._hub, self._due, self._numbers, self._processes = getcurrent(), [], itertools.count(), []

    def spawn(self, work, *arguments, after=0):
        process = greenlet(lambda: work(*arguments), self._hub)
        self._processes.append(process)
        self.resume(process, after)
        return process

    def resume(self, process, after=0):
        """Replaces the process's earlier appointment, if it had one."""
        process.appointment = next(self._numbers)
        heapq.heappush(self._due, (self.now + after, process.appointment, process))

    def sleep(self, seconds):
        self.resume(getcurrent(), seconds)
        self._hub.switch()

    def run(self, story):
        main = self.spawn(story)
        try:
            while not main.dead:
                at, appointment, process = heapq.heappop(self._due)
                if appointment == process.appointment and not process.dead:
                    self.now = at
                    self._set_clock(at)
                    process.switch()
        finally:
            for process in self._processes:
                while process:
                    process.throw()


class Promise:
    """A value that one process gives, once, and others wait for."""

    def __init__(self, scheduler):
        self.kept, self.value = False, None
        self._scheduler, self._waiting = scheduler, []

    def keep(self, value=None):
        if not self.kept:
            self.kept, self.value = True, value
            for process in self._waiting:
                self._scheduler.resume(process)

    def wait(self, seconds=10**8):
        if not self.kept:
            self._waiting.append(getcurrent())
            self._scheduler.sleep(seconds)
            self._waiting.remove(getcurrent())
        return self.kept
