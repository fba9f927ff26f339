"""The plan's file on the run's branch."""

from forgehand.actions import action
from forgehand.actions.pull import open_once
from forgehand.forges.text import one_line
from forgehand.runs.run import Run
from forgehand.steps.visit import Visit


def plan_path(run: Run) -> str:
    return f".smithy/plans/{str(run.branch).partition('/')[2]}.md"


@action()
def commit(visit: Visit) -> None:
    run, base = visit.run, visit.repository.default_branch
    text = visit.voice.text("plan.file", plan=visit.documents["plan"]) + "\n"
    message = one_line(f"Plan: {run.title}", 72)
    visit.forge.commit_file(run.subject.repository, str(run.branch), base, plan_path(run), text, message)
    visit.remember(plan_url=visit.forge.file_url(run.subject.repository, str(run.branch), plan_path(run)))


@action("done", "stop")
def remove(visit: Visit) -> str:
    """The outcome is `stop` if the repository wants the run to end once the pull request is ready."""
    _remove_from(visit, str(visit.run.branch))
    visit.remember(plan_removed=True)
    return "stop" if visit.settings.after_ready == "stop" else "done"


@action()
def follow_up(visit: Visit) -> None:
    """Opens a small pull request if the plan was merged."""
    run, forge = visit.run, visit.forge
    base, branch = run.memo.get("base", visit.repository.default_branch), f"{run.branch}-tidy"
    if forge.read_file(run.subject.repository, base, plan_path(run)) is None:
        return
    _remove_from(visit, branch)
    if not forge.pull_from(run.subject.repository, branch):
        voice = visit.voice
        body = voice.safe(run.subject, voice.text("pull.tidying"), visit.key())
        pull = open_once(visit, run.subject.repository, branch, base, "Remove a finished plan", body, draft=False)
        visit.milestone("pull.follow_up", url=pull.url)


def _remove_from(visit: Visit, branch: str) -> None:
    run = visit.run
    visit.check()
    base = run.memo.get("base", visit.repository.default_branch)
    visit.forge.commit_file(run.subject.repository, branch, base, plan_path(run), None, "Remove the plan")
