"""The Architect's steps in this process, on moto and a real Gitea, for what a whole run cannot be made to meet."""

import pytest

from forgehand.actions import attend, lesson, pull, review
from forgehand.forges.errors import Conflict
from forgehand.jobs import Result
from forgehand.returns import find_returns
from forgehand.runs.state import State
from forgehand.steps import jobs
from forgehand.steps.kinds import agent
from forgehand.steps.visit import Visit
from forgehand.workflows.loading import load_catalog
from forgehand_cli.children import wait_until
from forgehand_cli.demo.stage import scripted, write_settings

APP, CONTEXT = "steps/app", "steps/app-context"


@pytest.fixture(scope="module")
def catalog(gitea, tmp_path_factory):
    for name in (APP, CONTEXT):
        gitea.create_repository(name, {"README.md": "# Rules\n"}, ["smithy", "architect"])
    settings = {"model": scripted("http://127.0.0.1:9")}
    return load_catalog(write_settings(gitea, tmp_path_factory.mktemp("architect"), settings)[0])


@pytest.fixture
def visit_to(instance, new_run, gitea, monkeypatch):
    monkeypatch.setenv("FORGEHAND_DASHBOARD", "http://127.0.0.1")
    monkeypatch.setattr(instance, "secret", lambda _, secret: gitea.token(secret.env.removesuffix("_TOKEN").lower()))
    smithy = instance.forge("main", "smithy")
    smithy.commit_file(APP, "change", "main", "a.py", "x = 1\n", "Change")
    subject = (smithy.pull_from(APP, "change") or smithy.open_pull(APP, "change", "main", "Add", "", False)).subject

    def visit(workflow, step):
        run = new_run(workflow=workflow, actor="architect", subject=subject, step=step)
        return Visit(instance, run, State.of(run), [], first_try=False)

    return visit


def test_a_review_whose_lines_the_forge_refuses_has_every_comment_in_its_summary(visit_to, monkeypatch):
    visit = visit_to("architect-review", "post_review")
    wait_until(lambda: review.read.act(visit) == "done", "the diff", seconds=30)
    finding = {"path": "a.py", "line": 1, "severity": "high", "text": "Name it."}
    visit.keep("review", {"summary": "One fault.", "findings": [finding]})
    send, sent = visit.forge.review, []

    def refuse_lines(pull, summary, remarks):
        sent.append(len(remarks))
        if remarks:
            raise Conflict("Line could not be resolved", 422)
        send(pull, summary, remarks)

    monkeypatch.setattr(visit.forge, "review", refuse_lines)
    for _ in range(2):
        review.post.act(visit_to("architect-review", "post_review"))

    [said] = [comment for comment in visit.forge.comments(visit.run.subject) if comment.author.username == "architect"]
    assert sent == [1, 0] and "`a.py:1` **High:** Name it." in said.text


@pytest.fixture
def learning(visit_to, gitea):
    visit = visit_to("architect-learn", "read_feedback")
    gitea.call("POST", f"/repos/{APP}/issues/1/comments", {"body": "Every call needs a timeout."})
    return visit


def test_a_private_review_teaches_nothing_in_public(learning, gitea):
    gitea.call("PATCH", f"/repos/{APP}", {"private": True})
    try:
        assert lesson.read.act(learning) == "private"
    finally:
        gitea.call("PATCH", f"/repos/{APP}", {"private": False})
    assert "feedback" not in learning.documents and not learning.run.branch


def test_the_turn_that_learns_may_push_only_markdown(learning, visit_to):
    assert lesson.read.act(learning) == "done"
    visit = visit_to("architect-learn", "learn")
    assert agent._job(visit, find_returns("lesson"), jobs.errand_of(visit, "lesson"), []).rules.markdown_only


def test_ci_that_fails_on_a_lesson_is_fixed_in_the_context_repository(learning, visit_to, gitea):
    assert lesson.read.act(learning) == "done"
    forge, branch = learning.forge, learning.run.branch
    forge.commit_file(CONTEXT, branch, "main", "README.md", "# Rules\n\n## Set a timeout\n", "Learn")
    learning.keep("lesson", {"summary": "Adds it.", "title": "Set a timeout", "taught_by": []})
    assert lesson.propose.act(learning) == "done"
    head, failure = forge.branch_head(CONTEXT, branch), {"state": "failure", "context": "lint", "description": "MD047"}
    gitea.call("POST", f"/repos/{CONTEXT}/statuses/{head}", failure)
    wait_until(lambda: attend.pull.act(learning) == "ci_failed", "the failure", seconds=30)

    fixing = visit_to("architect-learn", "fix_ci")
    job = agent._job(fixing, find_returns("work"), jobs.errand_of(fixing, "work"), [])
    assert (job.checkout.repository, job.checkout.ref, job.checkout.push) == (CONTEXT, f"refs/heads/{branch}", True)
    assert "MD047" in job.turns[0].prompt

    result = Result().model_dump()
    fixing.keep("work", {"summary": "Ended the line.", "replies": [], "comments": [], "result": result})
    pull.answer.act(fixing)
    assert forge.comments(fixing.run.pull)[-1].text.startswith("Ended the line.")
