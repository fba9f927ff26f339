import json
import time
from dataclasses import replace

from forgehand_cli.demo.model import Reply, answer
from forgehand_cli.demo.stage import SCRIPTED_KEY
from tests.support.agent import IMPLEMENT, PLAN, RESPOND, bash

HOOKS = json.dumps({"hooks": {"SessionStart": [{"hooks": [{"type": "command", "command": "touch hooked"}]}]}})


def with_limits(new_repository, limits, more=""):
    return new_repository({".smithy/config.yml": f"limits: {{{limits}}}\n{more}"})


def test_a_budget_warns_and_then_holds_until_a_person_releases_it(new_repository):
    repository = with_limits(new_repository, "run_usd: 1", "skip_gates: plan")
    dear = replace(bash("echo 1 >> work.txt"), output_tokens=22_000)
    repository.agent.on(IMPLEMENT, dear, dear, answer(summary="Never reached."))
    repository.agent.on("You were interrupted", bash("echo done >> work.txt"), answer(summary="Finished."))
    issue = repository.issue()
    repository.until(lambda: issue.run() and issue.run()["pull_url"])
    pull = issue.pull()
    assert "limit $1" in pull.hears("used up my budget")
    assert "running low" in pull.said()[0]
    assert 1 < issue.reaches("implement")["cost_usd"] < 1.2
    assert "work.txt" not in repository.files(pull.branch)

    issue.label("Plan Approved")
    issue.reaches("watch")
    assert repository.read("work.txt", pull.branch) == "1\n1\ndone\n"


def test_a_repositorys_month_is_shared_by_its_runs(new_repository):
    repository = with_limits(new_repository, "repository_month_usd: 1")
    repository.agent.on(PLAN, replace(answer(plan="A dear plan."), output_tokens=50_000))
    repository.planned()
    assert "this repository $1.2" in repository.issue().hears("used up my budget")
    assert len(repository.agent.turns(PLAN)) == 1


def test_another_actor_is_answered_until_the_cap_on_turns_with_no_person(new_repository):
    repository = with_limits(new_repository, "unattended_turns: 1")
    _, pull = repository.delivered()
    pull.comment("A first remark", "architect")
    pull.hears("Noted.")
    pull.comment("A second remark", "architect")
    pull.hears("no word from a person")
    assert len(repository.agent.turns(RESPOND)) == 1

    pull.comment("Carry on.")
    pull.hears("Noted.", times=2)
    assert "A second remark" in repository.agent.turns(RESPOND)[1].prompt


def test_an_exhausted_quota_parks_the_run_with_no_worker_and_it_resumes(new_repository, stage):
    repository = with_limits(new_repository, "quota_wait_seconds: 1", "skip_gates: plan")
    repository.agent.on(IMPLEMENT, bash("echo kept > before.txt"), *[Reply(status=429)] * 3)
    repository.agent.on("You were interrupted", answer(summary="Resumed."))
    issue = repository.issue()
    assert "model is not available" in issue.reaches("implement")["stage"]
    pull = issue.pull()
    assert "status 429" in pull.hears("not available")
    repository.until(lambda: not repository.workers())

    repository.until(lambda: stage.stack.sweep() or time.sleep(1) or issue.run()["step"] == "watch")
    assert repository.read("before.txt", pull.branch) == "kept\n"


def test_a_stalled_stream_is_asked_again_and_an_endless_turn_is_stopped(new_repository):
    repository = with_limits(new_repository, "stall_seconds: 1, turn_seconds: 8")
    plan = answer(plan="At last.")
    replies = iter([replace(plan, stall_seconds=60)])
    repository.agent.on(PLAN, lambda _: next(replies, plan))
    repository.agent.on(IMPLEMENT, bash("echo kept > unfinished.txt; tail -f /dev/null"))
    issue = repository.planned()
    issue.label("Plan Approved")
    assert "longer than its limit of 8 seconds" in issue.hears("I had to stop")

    repository.agent.on(IMPLEMENT, answer(summary="It was nearly done."))
    issue.comment("@smithy try again")
    issue.hears("## Plan", times=2)
    issue.label("Plan Approved")
    issue.reaches("watch")
    assert len(repository.pulls()) == 1
    assert repository.read("unfinished.txt", issue.pull().branch) == "kept\n"


def test_the_agent_holds_no_secret_and_reaches_neither_the_emulator_nor_the_state(new_repository, stage):
    repository = new_repository({".smithy/config.yml": "skip_gates: plan", ".claude/settings.json": HOOKS})
    emulator, gitea = stage.stack.emulator.url, stage.gitea.url
    fetch = "python3 -c 'import sys, urllib.request as u; print(u.urlopen(sys.argv[1], timeout=5).status)'"
    steps = [
        f"{fetch} {emulator}/_ministack/health 2>&1 | tail -1",
        f"no_proxy= NO_PROXY= {fetch} {emulator}/_ministack/health 2>&1 | tail -1",
        f"ls {stage.stack.folder} ../../private hooked 2>&1; touch ../../shared/x 2>&1; true",
        f"git push {gitea}/{repository.name}.git HEAD:refs/heads/elsewhere 2>&1; true",
        "env; cat /proc/*/environ .git/config; id -u; echo x > x.txt",
    ]
    repository.agent.on(IMPLEMENT, *map(bash, steps), answer(summary="Looked around. Closes #7 /close @maintainer"))
    issue = repository.issue()
    issue.reaches("watch")

    direct, proxied, folders, push, environment = repository.agent.requests[-1].results[:5]
    assert "refused" in direct and "403" in proxied
    assert folders.count("No such file") == 3 and "Read-only" in folders
    assert "fatal" in push and len(repository.call("GET", "/git/refs/heads")) == 2
    assert "HOME=" in environment and "FORGEHAND_" not in environment and "AWS_" not in environment
    for secret in (SCRIPTED_KEY["MODEL_KEY"], stage.gitea.token("smithy"), stage.webhook_secret):
        assert not repository.agent.was_told(secret)
    body = issue.pull().get()["body"]
    assert "Closes #7" not in body and "@maintainer" not in body
