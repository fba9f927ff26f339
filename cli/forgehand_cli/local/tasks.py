"""Runs each ECS task as a local process, through the emulator's public API."""

import shutil
import subprocess
import sys
import tempfile
import threading
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from forgehand_cli import children
from forgehand_cli.local.emulator import Emulator

_LOOK_SECONDS = 0.05


@dataclass
class Task:
    worker: str
    process: subprocess.Popen[bytes]
    root: Path


class TaskRunner:
    def __init__(self, emulator: Emulator, cluster: str, logs: Path, sandbox: dict[str, str]) -> None:
        self.tasks: dict[str, Task] = {}
        self._ecs = emulator.client("ecs")
        self._cluster = cluster
        self._logs = logs
        self._sandbox = sandbox

    @contextmanager
    def running(self) -> Iterator["TaskRunner"]:
        self._logs.mkdir(exist_ok=True)
        stopping = threading.Event()
        thread = threading.Thread(target=self._serve, args=[stopping], daemon=True)
        thread.start()
        try:
            yield self
        finally:
            stopping.set()
            thread.join()
            with ThreadPoolExecutor() as together:
                list(together.map(self._remove, list(self.tasks)))

    def _serve(self, stopping: threading.Event) -> None:
        while not stopping.wait(_LOOK_SECONDS):
            wanted = self._wanted()
            for arn in wanted - self.tasks.keys():
                self.tasks[arn] = self._start(arn)
            for arn, task in list(self.tasks.items()):
                if task.process.poll() is not None:
                    if arn in wanted:
                        reason = f"it exited with status {task.process.returncode}"
                        self._ecs.stop_task(cluster=self._cluster, task=arn, reason=reason)
                    self._remove(arn)
                elif arn not in wanted:
                    task.process.terminate()

    def _wanted(self) -> set[str]:
        return set(self._ecs.list_tasks(cluster=self._cluster, desiredStatus="RUNNING")["taskArns"])

    def _start(self, arn: str) -> Task:
        task = self._ecs.describe_tasks(cluster=self._cluster, tasks=[arn])["tasks"][0]
        given = {pair["name"]: pair["value"] for pair in task["overrides"]["containerOverrides"][0]["environment"]}
        root = Path(tempfile.mkdtemp(prefix="forgehand-")).resolve()
        variables = children.environment(**given, **self._sandbox, FORGEHAND_ROOT=str(root), HOME=str(root))
        log = self._logs / f"{given['FORGEHAND_WORKER']}.log"
        return Task(
            given["FORGEHAND_WORKER"], children.spawn([sys.executable, "-m", "forgehand_worker"], variables, log), root
        )

    def _remove(self, arn: str) -> None:
        task = self.tasks.pop(arn)
        children.stop(task.process)
        shutil.rmtree(task.root, ignore_errors=True)
