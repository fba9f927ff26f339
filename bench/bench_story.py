import time
from statistics import median

import pytest

from bench.flows import moment
from forgehand.config.reading import ConfigError, read
from forgehand.config.repository import RepositorySettings
from forgehand_cli.demo.model import answer
from tests.support.agent import IMPLEMENT, bash
from tests.support.repository import Thread
from tests.support.stories import SPLIT, checklist, part
from tests.workflows.test_files import BOMBS

SIZES = (4, 50)
MERGES = 3


@pytest.fixture
def settings():
    return {"coordinator": {"repositories": [f"story/of{size}" for size in SIZES]}}


def chain(new_repository, size):
    """Smithy does the first parts. The rest are closed by hand, with Smithy turned off."""
    repository = new_repository({".smithy/config.yml": "skip_gates: plan\n"}, "story", f"of{size}")
    parts = [part(str(n), repository.name, *[str(n - 1)] * bool(n)) for n in range(size)]
    repository.agent.on(SPLIT, answer(summary="A chain.", parts=parts))
    repository.agent.on(IMPLEMENT, bash("date +%N >> work"), answer(summary="Done."))
    story = repository.issue(assignee="coordinator")
    story.reaches("approval")
    began = time.time()
    story.label("Plan Approved")
    times = {"opening": moment(story, "part.assigned") - began, "merges": [], "closes": []}
    for n in range(1, size):
        issue = Thread(repository, n + 1)
        if n <= MERGES:
            issue.reaches("watch")
            pull = issue.pull()
            if n == MERGES:
                repository.commit("main", ".smithy/config.yml", "workflows: {smithy-development: false}\n")
            pull.ready()
            repository.until(lambda branch=pull.branch: not any("plans/" in path for path in repository.files(branch)))
            time.sleep(2)
            pull.merge()
        else:
            issue.close()
        began = time.time()
        repository.until(lambda number=n + 2: repository.call("GET", f"/issues/{number}")["assignees"])
        times["merges" if n <= MERGES else "closes"].append(time.time() - began)
    Thread(repository, size + 1).close()
    checklist(story, f"{size} of {size}")
    return times


def bench_a_story(new_repository, figure):
    small, large = (chain(new_repository, size) for size in SIZES)
    figure("Approval to first assignment, 50 parts beside 4", large["opening"], baseline=small["opening"])
    merges = median(large["merges"]), median(small["merges"])
    figure("Merge to next assignment, 50 parts beside 4", merges[0], baseline=merges[1], target="under 2 s")
    figure("Closing by hand to next assignment, 50 parts", median(large["closes"]), target="under 2 s")


def bench_refusing_yaml_bombs(figure):
    def refusal(bomb):
        began = time.perf_counter()
        with pytest.raises(ConfigError):
            read("file", bomb.encode(), RepositorySettings)
        return time.perf_counter() - began

    figure("The slowest refusal of a YAML bomb", max(map(refusal, BOMBS.values())), target="under 1 s")
