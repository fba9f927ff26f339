"""The harness starts beside the fetch, so a job can end while it starts or before it is asked anything."""

import asyncio
from contextlib import suppress
from pathlib import Path

from forgehand_cli.demo.model import say
from forgehand_worker.failures import Failed


def working_in(folder):
    found = []
    for process in Path("/proc").glob("[0-9]*"):
        with suppress(OSError):
            if (process / "cwd").readlink().is_relative_to(folder) and (process / "exe").readlink().name == "claude":
                found.append(process.name)
    return found


def test_a_job_that_ends_before_its_prompt_leaves_no_harness_and_spoils_no_session(work, broker, tmp_path):
    asked, left = [], []

    async def harness_runs():
        while not working_in(tmp_path):
            await asyncio.sleep(0.01)

    async def refuse():
        await harness_runs()
        raise Failed("The token has expired.")

    async def interrupt():
        await harness_runs()
        broker.interrupts = True
        await asyncio.Event().wait()

    async def dawdle():
        await harness_runs()
        await asyncio.sleep(1)
        return "Basic none"

    fetches = {"0": refuse, "1": interrupt, "2": dawdle, "3": refuse}

    async def authorize(job, checkout, write):
        return await fetches[job]() if job in fetches else "Basic none"

    def script(request):
        asked.append(request)
        return say(f"Answer {len(asked)}.")

    broker.git_authorization = authorize
    broker.between_jobs = lambda: left.extend(working_in(tmp_path))
    results, _ = work(script, *[1] * 5, opening="Welcome.")
    assert [result.status for result in results] == ["failed", "interrupted", "done", "failed", "done"]
    assert results[0].problem == results[3].problem == "The token has expired."
    assert not left
    first, second = asked
    assert "Answer 1." in second.text and first.text.count("Welcome.") == second.text.count("Welcome.") == 1
    assert "Current branch: master" not in first.text, "The harness described the checkout before it was there"


def test_a_fetch_that_outlasts_the_turn_fails_the_job_and_leaves_no_harness(work, broker, tmp_path):
    left = []
    broker.git_authorization = lambda *_: asyncio.Event().wait()
    broker.between_jobs = lambda: left.extend(working_in(tmp_path))
    [result], _ = work(None, 1, seconds=1)
    assert result.status == "failed" and "longer than its limit" in result.problem
    assert not left and not broker.stored
