import re

from forgehand_cli.demo.model import answer
from tests.support.agent import FIX_CI, IMPLEMENT, RESOLVE, RESPOND, Pause, bash

NO_GATE = "skip_gates: plan\n"


def delivered(new_repository, files=None, settings="", implement=None):
    repository = new_repository({"README.md": "# App\n", ".smithy/config.yml": NO_GATE + settings} | (files or {}))
    if implement:
        repository.agent.on(IMPLEMENT, *implement)
    issue = repository.issue()
    issue.reaches("watch")
    return repository, issue, issue.pull()


def reply_to_each(request):
    ids = request.tools["StructuredOutput"]["properties"]["replies"]["items"]["properties"]["id"]["enum"]
    texts = dict(
        re.findall(r'<comment id="(\d+)"[^>]*>\n(?:<hunk>.*?</hunk>\n)?(.*?)\n</comment>', request.prompt, re.S)
    )
    return answer(summary="Answered.", replies=[{"id": id, "text": f"Re: {texts[id]}"} for id in ids])


def test_every_kind_of_comment_is_answered_once_where_it_was_made(new_repository):
    repository, issue, pull = delivered(new_repository)
    head, busy = pull.head, Pause(None)
    repository.agent.on(RESPOND, lambda request: busy(request) or reply_to_each(request))
    pull.comment("Request A")
    busy.wait()
    pull.review("A review's body", [("greeting.txt", 1, "Why this word?")], "REQUEST_CHANGES")
    pull.comment("Request B")
    pull.comment("An unrelated remark")
    issue.comment("Said on the issue")
    repository.stage.gitea.token("lint-bot")
    repository.call("PUT", "/collaborators/lint-bot", {"permission": "write"})
    pull.comment("A bot's chatter", "lint-bot")
    repository.until(lambda: sum(entry["name"].endswith(".commented") for entry in issue.timeline()) == 7)
    busy.release()

    issue.hears("Re: Said on the issue")
    pull.hears("Re: Request B")
    issue.reaches("watch")
    first, second = repository.agent.turns(RESPOND)
    assert "Request B" not in first.prompt and "Request A" not in second.prompt
    assert re.search(r'file="greeting.txt" line="1">\n<hunk>\n.*\+hello', second.prompt, re.S)
    for text in ("Request A", "Request B", "An unrelated remark", "A review's body"):
        assert len(pull.said(f"Re: {text}")) == 1
    assert [(c["path"], c["position"], c["body"][:18]) for c in pull.inline_comments()] == [
        ("greeting.txt", 1, "Re: Why this word?")
    ]
    assert not repository.agent.was_told("chatter") and pull.head == head


def test_ci_is_fixed_on_the_current_head_only_and_then_held_at_a_gate(new_repository):
    tests = {"tests/test_app.py": "def test_one():\n    pass\n\ndef test_two():\n    pass\n"}
    repository, issue, pull = delivered(new_repository, tests, "limits: {ci_fixes: 2}\n")
    agent, old = repository.agent, pull.head
    agent.on(FIX_CI, bash("sed -i '4,$d' tests/test_app.py; date +%N > fix"), answer(summary="Fixed it."))

    busy = Pause(answer(summary="Noted."))
    agent.on(RESPOND, busy)
    pull.comment("A question")
    busy.wait()
    repository.status(old, "failure")
    newer = repository.commit(pull.branch, "theirs.txt", "theirs")
    repository.status(newer, "failure", "slow", "Has been cancelled")
    repository.status(newer, "success")
    busy.release()
    pull.hears("Noted.")
    issue.reaches("watch")
    assert agent.turns(FIX_CI) == []

    repository.status(newer, "failure", description="test_two: expected 3")
    assert "tests/test_app.py: removes test_two" in pull.hears("Fixed it.")
    assert "test_two: expected 3" in agent.turns(FIX_CI)[0].prompt
    issue.reaches("watch")
    signals = sum(entry["name"] == "ci.changed" for entry in issue.timeline())
    repository.status(pull.head, "success", "lint")
    issue.settles_after("ci.changed", signals + 1)
    repository.status(pull.head, "failure")
    pull.hears("Fixed it.", times=2)
    repository.status(pull.head, "failure")
    assert "after 2 attempts" in pull.hears("CI still fails")
    issue.reaches("ci_gate")
    assert len(agent.turns(FIX_CI)) == 2

    pull.label("Plan Approved")
    pull.hears("Fixed it.", times=3)
    assert "attempt 1 of 2" in agent.turns(FIX_CI)[2].prompt


def test_a_push_in_mid_turn_is_kept_and_a_conflict_with_the_base_is_merged(new_repository):
    repository = new_repository({"README.md": "# App\n", ".smithy/config.yml": NO_GATE})
    agent, busy = repository.agent, Pause(bash("echo ours > README.md"))
    agent.on(IMPLEMENT, bash("echo 1 > first.txt; git add .; git commit -m First"), busy, answer(summary="Both."))
    issue = repository.issue()
    busy.wait()
    pull = issue.pull()
    assert "first.txt" in repository.files(pull.branch)
    theirs = repository.commit(pull.branch, "theirs.txt", "theirs")
    busy.release()
    issue.reaches("watch")
    assert repository.read("README.md", pull.branch) == "ours\n"
    assert theirs in [commit["sha"] for commit in repository.call("GET", "/commits", params={"sha": pull.branch})]

    pull.ready()
    repository.until(lambda: not any(".smithy/plans" in path for path in repository.files(pull.branch)))
    agent.on(RESOLVE, answer(summary="It is resolved, I promise."))
    agent.on("git finds it in conflict", bash("echo both > README.md; git add ."), answer(summary="Kept both."))
    base = repository.commit("main", "README.md", "moved\n")
    pull.hears("Kept both.")
    assert pull.said("I promise") == []
    assert repository.read("README.md", pull.branch) == "both\n"
    assert base in [parent["sha"] for parent in repository.call("GET", f"/git/commits/{pull.head}")["parents"]]


def test_checks_run_before_the_push_and_ci_definitions_stay_behind(new_repository):
    settings = "setup: echo installed > tool.txt\nrepairs: 2\nafter_ready: stop\n"
    settings += "verify: [grep installed tool.txt, grep right value.txt, exit 3]\n"
    work = "echo wrong > value.txt; echo 'on: never' > .gitlab-ci.yml; git add .; git commit -m Work"
    repository = new_repository({".smithy/config.yml": NO_GATE + settings})
    repository.agent.on(IMPLEMENT, bash(work), answer(summary="First try."))
    repository.agent.on("`grep right value.txt` fails", bash("echo right > value.txt"), answer(summary="Repaired."))
    repository.agent.on("`exit 3` fails", answer(summary="Repaired, but for a check that cannot pass."))
    issue = repository.issue()
    issue.reaches("watch")
    pull = issue.pull()
    body = pull.get()["body"]
    assert "✅ `grep right value.txt` passed" in body and "❌ `exit 3` **failed**" in body and "cannot pass" in body
    assert repository.files(pull.branch) == {".smithy/config.yml", ".smithy/plans/1-greet.md", "value.txt"}
    assert "+on: never" in pull.hears("allow_ci_changes")

    pull.ready()
    assert "ready to merge" in issue.reaches(status="done")["stage"]


def test_a_merge_that_beats_the_removal_of_the_plan_gets_a_follow_up(new_repository):
    repository, issue, pull = delivered(new_repository)
    repository.set_webhook(active=False)
    pull.ready()
    pull.merge()
    repository.set_webhook(active=True)
    pull.comment("Thanks.")
    issue.reaches(status="done")
    [follow_up] = repository.pulls("open")
    assert repository.files("main") - repository.files(follow_up["head"]["label"]) == {".smithy/plans/1-greet.md"}


def test_unassigning_in_mid_turn_cancels_and_nothing_more_is_pushed_or_posted(new_repository):
    repository = new_repository({".smithy/config.yml": NO_GATE})
    busy = Pause(bash("echo late > late.txt; git add .; git commit -m Late"))
    repository.agent.on(IMPLEMENT, busy, answer(summary="Too late."))
    issue = repository.issue()
    busy.wait()
    pull = issue.pull()
    head = pull.head
    issue.assign()
    issue.reaches(status="cancelled")
    busy.release()
    repository.until(lambda: not repository.workers())
    issue.hears("I was unassigned.")
    assert pull.head == head and pull.said() == [] and "Too late" not in pull.get()["body"]


def test_closing_the_pull_request_or_the_issue_ends_the_run(new_repository):
    repository, issue, pull = delivered(new_repository)
    pull.close()
    assert "closed without merging" in issue.reaches(status="cancelled")["stage"]

    repository.commit("main", ".smithy/config.yml", "")
    other = repository.planned()
    other.close()
    assert "issue was closed" in other.reaches(status="cancelled")["stage"]
    other.comment("@smithy thanks anyway")
    repository.planned()
    assert other.run()["attempt"] == 1
