import time

import pytest

from tests.support.spares import ALWAYS_ONE, spare_tasks


@pytest.fixture
def settings():
    return {"worker": {"spare_workers": ALWAYS_ONE, "idle_seconds": 0}}


def test_a_spare_serves_one_run_and_the_sweeper_replaces_it(stage, repository):
    [spare] = repository.until(lambda: spare_tasks(stage))
    issue = repository.planned()
    repository.until(lambda: spare.process.poll() is not None)
    logs = stage.stack.folder / "workers"
    assert "ends: done" in (logs / f"{spare.worker}.log").read_text()
    assert list(logs.glob(f"{issue.run()['id']}*")) == []

    stage.stack.sweep()
    [successor] = repository.until(lambda: [task for task in spare_tasks(stage) if task.worker != spare.worker])
    successor.process.kill()
    issue.comment("Again.")
    repository.until(lambda: stage.stack.sweep() or time.sleep(1) or issue.said("revision 2"))
