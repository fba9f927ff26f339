"""Large repositories, threads, logs and transcripts."""

import random
import re
import subprocess
import time
from pathlib import Path
from statistics import median

import pytest

from bench.flows import moment
from forgehand.actions.logs import excerpt
from forgehand.workers.slot import slot_of
from forgehand_cli import children
from forgehand_cli.demo.gitea import ADMIN
from forgehand_cli.demo.model import answer
from tests.support.agent import IMPLEMENT, RESPOND, REVISE, bash


def git(repository, folder, *arguments, **options):
    login = f"http.extraHeader=Authorization: token {repository.stage.gitea.token(ADMIN)}"
    subprocess.run(["git", "-c", login, *arguments], cwd=folder, env=children.environment(), check=True, **options)


def history(files, commits=40):
    """For git fast-import: files of about 2 KB, each of which is changed four times on average."""
    chance = random.Random(1)
    words = [chance.randbytes(4).hex() for _ in range(5000)]
    texts = {n: [" ".join(chance.choices(words, k=6)) for _ in range(40)] for n in range(files)}
    for commit in range(commits):
        yield f"commit refs/heads/main\ncommitter a <a@example.invalid> {1700000000 + commit} +0000\ndata 1\nx\n"
        for n in chance.sample(range(files), files // 10) if commit else range(files):
            texts[n][chance.randrange(40)] = " ".join(chance.choices(words, k=6))
            text = "\n".join(texts[n])
            yield f"M 644 inline part{n // 100}/file{n}.txt\ndata {len(text)}\n{text}\n"


@pytest.mark.parametrize("files", [5000, 50_000])
def bench_a_new_worker_resumes(new_repository, instance, tmp_path, figure, files):
    repository = new_repository({}, owner="cold")
    url = f"{repository.stage.gitea.url}/{repository.name}.git"
    git(repository, tmp_path, "init", "-q", "--bare", "source")
    git(repository, tmp_path / "source", "fast-import", "--quiet", input="".join(history(files)).encode())
    git(repository, tmp_path / "source", "repack", "-adfq")
    git(repository, tmp_path / "source", "push", "-q", url, "main")
    repository.until(lambda: not repository.call("GET", "")["empty"])
    issue = repository.issue()
    moment(issue, "gate.opened")
    ours, clones, checkouts = [], [], []
    for turn in range(3):
        repository.until(lambda: not repository.workers())
        time.sleep(3)
        issue.comment("Again.")
        moment(issue, "gate.opened", turn + 2)
        ours.append(repository.agent.turns(REVISE)[-1].at - slot_of(instance, issue.run()["id"]).started_at)
        time.sleep(3)
        began = time.time()
        git(repository, tmp_path, "clone", "-q", "--no-checkout", url, f"clone{turn}")
        fetched = time.time()
        git(repository, tmp_path / f"clone{turn}", "checkout", "-q", "main")
        clones.append(time.time() - began)
        checkouts.append(time.time() - fetched)
    name = f"A new worker's launch to its first model request, against a full clone, {files:,} files"
    figure(name, median(ours), baseline=median(clones), target="0.5" if files == 50_000 else "")
    figure(f"Of that clone, writing the {files:,} files", median(checkouts), baseline=median(clones))


def comment_to_request(repository, issue, pull):
    seconds = []
    for _ in range(5):
        before, began = len(repository.agent.turns(RESPOND)), time.time()
        pull.comment("A question")
        time.sleep(2)
        seconds.append(repository.until(lambda n=before: repository.agent.turns(RESPOND)[n:])[0].at - began)
        issue.reaches("watch")
    return median(seconds)


def bench_a_long_thread(repository, figure):
    short = comment_to_request(repository, *repository.delivered())
    repository.set_webhook(active=False)
    issue = repository.issue(assignee=None)
    for number in range(500):
        issue.comment(f"Remark {number}. " + "Some words. " * 50)
    repository.set_webhook(active=True)
    issue.assign("smithy")
    issue.reaches("approval")
    figure("The prompt for a thread of 500 comments", len(repository.agent.turns()[-1].prompt) / 1000, "KB")
    issue.label("Plan Approved")
    issue.reaches("watch")
    long = comment_to_request(repository, issue, issue)
    figure("Comment to first model request in a thread of 500, against a short one", long, baseline=short, target="2")

    log = "2027-01-01T10:00:00.123Z Downloading a package of some length\n" * 170_000
    began = time.monotonic()
    useful = excerpt(log)
    name = f"Comment to first model request, plus cutting a 10 MB log to {len(useful):,} characters, against none"
    figure(name, short + time.monotonic() - began, baseline=short, target="2")


def peak_megabytes(repository):
    [worker] = repository.workers()
    return int(re.search(r"VmHWM:\s+(\d+)", Path(f"/proc/{worker.pid}/status").read_text())[1]) / 1024


@pytest.mark.parametrize("calls", [30, 300])
def bench_the_supervisors_memory(repository, figure, calls):
    noisy = bash("head -c 21000 /dev/urandom | base64 | tee noise")
    steps = [lambda _: repository.agent.requests.clear() or noisy] * calls
    repository.agent.on(IMPLEMENT, *steps, answer(summary="Done."))
    issue = repository.planned()
    issue.label("Plan Approved")
    repository.until(lambda: issue.run()["step"] == "watch", 600)
    figure(
        f"The supervisor's peak memory in {calls} tool calls of 28 KB", peak_megabytes(repository), "MB", target="150"
    )

    repository.workers()[0].terminate()
    repository.until(lambda: not repository.workers())
    issue.comment("A question")
    repository.stage.stack.sweep()
    issue.hears("Noted.")
    figure("The same for a new worker that resumes that session", peak_megabytes(repository), "MB", target="150")
