import pytest

from forgehand_cli.demo.model import answer, use
from tests.support.agent import IMPLEMENT, PLAN, REVISE, bash
from tests.support.repository import STRANGER

FILES = {"README.md": "# App\n", "AGENTS.md": "Greet politely.\n", "app.py": "GREETING = 'from the code'\n"}


@pytest.mark.parametrize("owner", ["warm", "cold"])
def test_an_assigned_issue_becomes_a_plan_and_then_a_merged_pull_request(new_repository, owner):
    repository = new_repository(FILES, owner, default_branch="dev")
    agent = repository.agent
    agent.on(PLAN, use("Read", file_path="app.py"), bash("touch x"), answer(plan="Greet.", open_questions=["Whom?"]))
    issue = repository.issue(assignee=None)
    issue.comment("Said before the assignment.")
    issue.comment("A stranger's early advice.", STRANGER)
    issue.assign("smithy")

    issue.reaches("approval")
    status, plan = issue.said()
    assert "needs your approval" in issue.hears("needs your approval") and "Timeline" in status
    assert "Greet." in plan and "1. Whom?" in plan
    assert "Whom?" in repository.read(".smithy/plans/1-greet.md", "smithy/1-greet")
    assert all(map(agent.was_told, ["Say hello.", "Said before the assignment.", "Greet politely.", "from the code"]))
    # The harness starts before the files are there, and looks only once.
    assert agent.was_told("Is a git repository: true")
    assert not {"Bash", "Edit", "Write"} & set(agent.requests[0].tools)
    assert "No such tool" in agent.requests[-1].results[1]
    if owner == "cold":
        repository.until(lambda: not repository.workers())

    issue.comment("A stranger's late advice.", STRANGER)
    issue.comment("Greet everyone, please.")
    assert "Greet the whole world." in issue.hears("## Plan, revision 2")
    [first], [second] = agent.turns(PLAN), agent.turns(REVISE)
    assert "Greet everyone, please." in second.prompt
    assert first.session == second.session and "from the code" in second.text

    if owner == "cold":
        repository.until(lambda: not repository.workers())
    issue.label("plan APPROVED")
    issue.reaches("watch")
    pull = issue.pull()
    found = pull.get()
    assert found["draft"] and found["base"]["ref"] == "dev"
    assert found["body"].startswith("Closes #1") and "I greeted." in found["body"]
    assert [user["login"] for user in found["requested_reviewers"]] == ["maintainer"]
    assert repository.read("greeting.txt", pull.branch) == "hello\n"
    assert "Greet the whole world." in agent.turns(IMPLEMENT)[0].prompt
    assert not agent.was_told("stranger's")

    if owner == "cold":
        repository.until(lambda: not repository.workers())
    pull.ready()
    repository.until(lambda: ".smithy/plans/1-greet.md" not in repository.files(pull.branch))
    pull.merge()
    assert issue.reaches(status="done")["cost_usd"] > 0
    repository.until(lambda: not repository.workers())
    assert repository.files("dev") == {*FILES, "greeting.txt"}
    assert len(repository.pulls()) == 1
    started = [entry for entry in issue.timeline() if entry["name"] == "worker.started"]
    assert len(started) == {"warm": 1, "cold": 3}[owner]
    issue.hears("**Done.**")
