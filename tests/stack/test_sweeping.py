from forgehand.workers import tasks
from forgehand_cli.demo.model import answer
from tests.support.agent import FIX_CI, bash


def test_with_no_webhook_at_all_sweeps_take_an_issue_to_its_merge(repository, stage):
    repository.agent.on(FIX_CI, bash("echo fixed > fix.txt"), answer(summary="Mended."))
    repository.set_webhook(active=False)
    issue = repository.issue()
    stage.stack.sweep()
    issue.reaches("approval")

    issue.label("Plan Approved")
    stage.stack.sweep()
    issue.reaches("watch")

    pull = issue.pull()
    repository.status(pull.head, "failure")
    stage.stack.sweep()
    pull.hears("Mended.")

    pull.ready()
    pull.merge()
    stage.stack.sweep()
    issue.reaches(status="done")
    assert len(issue.said("## Plan")) == len(repository.agent.turns(FIX_CI)) == 1


def test_a_task_that_no_run_accounts_for_is_stopped(repository, stage, instance, monkeypatch):
    # With no process behind it, the task cannot end by itself.
    monkeypatch.setattr(stage.stack.runner, "_wanted", lambda known=stage.stack.runner.tasks: set(known))
    task = tasks.run_task(instance, 0, f"{'0' * 16}-1", "ticket")
    stage.stack.sweep()
    assert repository.until(lambda: tasks.why_stopped(instance, task)) == "No run wants it"
