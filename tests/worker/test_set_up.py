import asyncio

import pytest

from forgehand_cli import programs
from forgehand_worker.caches import Caches
from forgehand_worker.confinement.sandbox import Namespaces
from forgehand_worker.failures import Failed
from forgehand_worker.performance import Performance
from forgehand_worker.worker import Worker


def test_what_setup_changes_in_tracked_files_is_not_committed(forge, turn):
    before = forge.sh("git rev-parse work")
    turn(setup=["echo relocked > a"]).deliver()
    assert forge.sh("git rev-parse work") == before


def test_a_failing_setup_is_the_agents_to_repair_only_if_the_branch_has_changes(forge, turn):
    assert "no such package" in turn(setup=["echo no such package; false"]).told
    forge.sh("git reset -q --hard main")
    with pytest.raises(Failed, match="no such package"):
        turn(setup=["echo no such package; false"])


def test_setup_meets_no_conflict_markers_and_the_agent_does(forge, broker, turn, tmp_path_factory):
    forge.sh("echo ours > a; git commit -qam Ours; git checkout -q main; echo theirs > a; git commit -qam Theirs")
    job = turn(merge_base=True, setup=["cp a installed"]).job
    sandbox = Namespaces(tmp_path_factory.mktemp("worker"), programs.bubblewrap())
    worker = Worker(broker, sandbox, None, None, None, Caches(broker, sandbox))
    asyncio.run(Performance(worker, job).perform())
    workspace = worker.workspace(job.checkout)
    assert asyncio.run(workspace.shell("cat installed")).output == "ours\n"
    assert asyncio.run(workspace.unmerged()) == ["a"]
