"""Watching and steering runs in a browser and a terminal."""

import json
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from playwright.sync_api import expect

from forgehand.runs import executions
from forgehand.runs.run import Run
from forgehand.subjects import Subject
from forgehand_cli import children
from forgehand_cli.client import Client
from forgehand_cli.demo.model import answer, say, use
from forgehand_cli.watching.remote import RemoteRun
from tests.support.agent import IMPLEMENT, PLAN, REVISE, Pause, bash
from tests.support.browser import assert_accessible, open_run
from tests.support.repository import STRANGER

LEASE_SECONDS = 6
MARKUP = '<img src=x onerror="alert(1)"><script>alert(2)</script>'
HOSTILE = f"{MARKUP} [go](javascript:alert(3)) ![](http://127.0.0.1:9/seen.png) [bold]{'w' * 90}"
KEY = "ghp_" + "a1" * 18


@pytest.fixture
def settings():
    cold = {"repositories": {"cold/*": {"idle_seconds": 0}}}
    return {"limits": {"takeover_seconds": LEASE_SECONDS}, "worker": cold}


@pytest.fixture
def forgehand(stage):
    def command(*arguments, typed="", succeeds=True):
        variables = children.environment(FORGEHAND_DIR=str(stage.stack.folder))
        program = [Path(sys.executable).with_name("forgehand"), *arguments]
        ended = subprocess.run(program, env=variables, input=typed, capture_output=True, text=True, timeout=60)
        assert (ended.returncode == 0) == succeeds, ended.stderr
        return ended.stdout + ended.stderr

    return command


def remote(stage, issue, person="ada"):
    token = stage.stack.issuer.token(person)
    return RemoteRun(Client(stage.stack.url, lambda: token), issue.run()["id"])


def entries(issue, name):
    return [entry for entry in issue.timeline() if entry["name"] == name]


def card(page, name):
    return page.get_by_role("region", name=name)


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def tell(page, text):
    page.get_by_label("Message to the agent").fill(text)
    page.keyboard.press("Enter")


def test_a_plan_full_of_markup_is_read_revised_approved_cancelled_and_begun_again(page, new_repository, instance):
    repository = new_repository({"notes.txt": f"{MARKUP} {KEY}\n"})
    plan = answer(plan=f"Greet.\n\n{HOSTILE}", open_questions=[HOSTILE])
    repository.agent.on(PLAN, use("Read", file_path="notes.txt"), plan)
    repository.agent.on(REVISE, answer(plan=f"Greet everyone.\n\n{HOSTILE}", note=HOSTILE))
    issue = repository.planned(title=HOSTILE, body=HOSTILE)
    page.keyboard.press("/")
    page.keyboard.type(f"{repository.name}#1 onerror")
    expect(card(page, "All runs").get_by_role("listitem")).to_contain_text([HOSTILE])
    expect(card(page, "Needs you")).to_contain_text(HOSTILE)
    assert_accessible(page)

    card(page, "Needs you").get_by_role("link", name=f"{repository.name}#1").press("Enter")
    expect(page.get_by_role("heading", level=1)).to_have_text(HOSTILE)
    expect(card(page, "Workflow").locator("[aria-current]")).to_contain_text("approval")
    expect(card(page, "Plan")).to_contain_text(MARKUP)
    card(page, "Agent").get_by_text("2 tool calls").click()
    expect(card(page, "Agent")).to_contain_text(f"{MARKUP} [redacted]")

    issue.comment("A stranger's word.", STRANGER)
    issue.comment(HOSTILE)
    expect(card(page, "Timeline")).to_contain_text("Ignored: ")
    expect(card(page, "Timeline")).to_contain_text(MARKUP)
    expect(button(page, "Approve revision 1")).to_be_disabled()
    button(page, "Show revision 2").click()
    expect(button(page, "Approve revision 2")).to_be_enabled()
    assert page.locator("main :is(img, script, a:not([href^='http'], [href^='#/']))").count() == 0
    button(page, "Changes").click()
    expect(card(page, "Plan").locator("ins").first).to_contain_text("everyone")
    assert_accessible(page)

    repository.agent.on(IMPLEMENT, busy := Pause(say("Too late.")))
    button(page, "Approve revision 2").click()
    busy.wait()
    [released] = entries(issue, "gate.released")
    assert (released["by"], released["data"]["revision"]) == ("operator", 2)
    button(page, "Cancel run").click()
    button(page, "Yes, cancel").click()
    issue.hears("Cancelled by operator")
    repository.until(lambda: not repository.workers())
    assert not executions.is_running(instance, instance.runs.get(issue.run()["id"]))
    busy.release()

    repository.agent.on(IMPLEMENT, bash("echo hello > greeting.txt"), answer(summary="I greeted."))
    issue.assign()
    issue.assign("smithy")
    button(page, "Approve revision 1").click()
    issue.reaches("watch")
    assert len(repository.runs()) == len(repository.pulls()) == 1
    assert repository.read("greeting.txt", issue.pull().branch) == "hello\n"
    for words in ("Cancelled by operator", "Attempt 2"):
        expect(card(page, "Timeline")).to_contain_text(words)
    page.get_by_role("link", name="Spending").click()
    expect(card(page, "By repository")).to_contain_text(repository.name)
    assert_accessible(page)


def test_a_takeover_without_a_worker_reads_only_holds_events_and_lapses_with_its_tab(page, new_repository):
    repository = new_repository(owner="cold")
    agent = repository.agent
    agent.on("Change it now", bash("touch x"), say(f"I may only read. {HOSTILE}"))
    issue = repository.planned()
    repository.until(lambda: not repository.workers())
    open_run(page, issue.run())
    button(page, "Take over").click()
    issue.hears("operator has taken over")
    issue.comment("First thought.")
    issue.comment("Second thought.")
    tell(page, f"Change it now. {MARKUP}")
    expect(card(page, "Agent")).to_contain_text(f"I may only read. {MARKUP}")
    [planning], [chat] = agent.turns(PLAN), agent.turns("Change it now")
    assert chat.session == planning.session and "Greet the world." in chat.text
    assert not {"Bash", "Edit", "Write"} & set(chat.tools)
    assert_accessible(page)

    page.reload()
    page.get_by_role("link", name="Runs", exact=True).click()
    expect(card(page, "Needs you")).to_contain_text("You are in control")
    page.wait_for_timeout(1000 * (LEASE_SECONDS + 1))
    assert issue.run()["status"] == "paused" and not agent.turns(REVISE)
    assert [entry["note"].startswith("Held") for entry in entries(issue, "issue.commented")] == [True, True]

    page.close()
    issue.hears("## Plan, revision 2")
    [revising] = agent.turns(REVISE)
    assert revising.prompt.index("First thought.") < revising.prompt.index("Second thought.")
    assert [entry["by"] for entry in entries(issue, "takeover.lapsed")] == ["operator"]


def test_the_terminal_interrupts_a_turn_whose_work_is_kept_and_pushed(repository, forgehand):
    agent = repository.agent
    agent.on(IMPLEMENT, bash("echo half > half.txt"), busy := Pause(answer(summary="Never heard.")))
    agent.on("Sign it", bash("echo signed > signed.txt"), say("Signed.\x1b]0;title\x07"))
    agent.on("You were interrupted", answer(summary="All done."))
    issue = repository.planned(title="[red]Greet[/] :smile:")
    name, run_id = f"{repository.name}#1", issue.run()["id"]
    [_, row] = forgehand("runs", "--repository", repository.name).splitlines()
    assert row.split()[:4] == [run_id, "waiting", name, "approval"] and row.endswith("[red]Greet[/] :smile:")
    assert "Plan, revision 1\nGreet the world." in forgehand("show", name)
    assert "You saw revision 7" in forgehand("approve", name, "--revision", "7", succeeds=False)
    assert "plan, revision 1" in forgehand("approve", run_id)
    busy.wait()

    said = forgehand("takeover", name, typed="Sign it.\n")
    assert "Signed." in said and "\x1b" not in said and said.endswith("Handed back.\n")
    assert {"half.txt", "signed.txt"} <= repository.files(issue.pull().branch)
    busy.release()
    issue.reaches("watch")
    assert "All done." in issue.pull().get()["body"]
    assert len({request.session for request in agent.turns()}) == 1
    statuses = [entry["data"]["status"] for entry in entries(issue, "job.finished")]
    assert statuses == ["done", "interrupted", "done", "done"]

    with ThreadPoolExecutor() as beside:
        following = beside.submit(forgehand, "show", name, "--follow", "--json")
        assert "started" in forgehand("sweep")
        forgehand("cancel", name)
    followed = [json.loads(line) for line in following.result().splitlines()]
    assert [entry["seq"] for entry in followed] == list(range(1, len(followed) + 1))
    assert "run.cancelled" in [entry["name"] for entry in followed]


def test_a_turn_that_finishes_under_a_takeover_is_neither_posted_early_nor_taken_twice(stage, repository):
    repository.agent.on(PLAN, finishing := Pause(answer(plan="Greet at once.")))
    issue = repository.issue()
    finishing.wait()
    with remote(stage, issue).held():
        finishing.release()
        [finished] = repository.until(lambda: entries(issue, "job.finished"))
        time.sleep(1)
        assert not issue.said("Greet at once.") and issue.run()["status"] == "paused"
    issue.reaches("approval")
    assert len(issue.said("Greet at once.")) == 1
    assert len(repository.agent.turns(PLAN)) == {"done": 1, "interrupted": 2}[finished["data"]["status"]]


def test_of_people_who_take_over_at_once_one_gets_the_run_and_their_approval_is_held(stage, repository):
    issue = repository.planned()
    path, people, together = f"/runs/{issue.run()['id']}/takeover", ["ada", "bob", "cy", "di"], threading.Barrier(4)

    def take(person):
        headers = {"Authorization": f"Bearer {stage.stack.issuer.token(person)}"}
        together.wait()
        return stage.api.post(path, headers=headers)

    with ThreadPoolExecutor(4) as pool:
        answers = dict(zip(people, pool.map(take, people), strict=True))
    [holder] = [person for person in people if answers[person].is_success]
    assert all(f"{holder} has taken" in answers[person].text for person in people if person != holder)
    with (run := remote(stage, issue, holder)).held():
        run.call("POST", "approve")
        time.sleep(1)
        assert not repository.pulls()
    issue.reaches("watch")


def test_a_cancel_that_meets_the_start_leaves_nothing_running(stage, repository, instance):
    repository.agent.on(PLAN, busy := Pause(answer(plan="Too late.")))
    issue = repository.issue(assignee=None)
    subject = Subject("main", repository.name, "issue", issue.number)
    run_id = Run.id_for(subject, "smithy-development")
    with ThreadPoolExecutor() as beside:
        beside.submit(issue.assign, "smithy")
        children.wait_until(lambda: stage.api.post(f"/runs/{run_id}/cancel").is_success, "the run", 30, every=0)
    repository.until(lambda: instance.runs.get(run_id).settled)
    busy.release()
    stage.stack.sweep()
    time.sleep(1)
    repository.until(lambda: not repository.workers())
    run = instance.runs.get(run_id)
    assert (run.status, run.attempt) == ("cancelled", 1) and not executions.is_running(instance, run)
    assert not issue.said("Too late.")


def test_a_viewer_gets_no_buttons_and_a_stranger_no_runs(stage, tab, repository):
    run = repository.planned().run()
    policy = tab.goto(stage.stack.url).headers["content-security-policy"]
    assert "default-src 'none'" in policy and "unsafe" not in policy
    expect(tab.get_by_role("heading", name="Sign in to Forgehand")).to_be_visible()
    assert_accessible(tab)
    tab.goto(f"{stage.stack.url}/#token={stage.stack.issuer.token('vic', operator=False)}")
    expect(tab.get_by_text("vic (viewer)")).to_be_visible()
    assert "token" not in tab.url
    open_run(tab, run)
    expect(card(tab, "Plan")).to_contain_text("Greet the world.")
    assert tab.get_by_role("main").get_by_role("button").count() == 0

    tab.route("**/api/**", lambda route: route.abort())
    expect(tab.get_by_role("alert").first).to_contain_text("may be out of date")
    tab.unroute("**/api/**")
    tab.goto(f"{stage.stack.url}/#/runs/{'0' * 16}")
    expect(tab.get_by_text("There is no such run")).to_be_visible()
