"""Starts a run, or another attempt at one. Every part can be repeated, so anyone may finish a half-done start."""

from typing import Any

from forgehand.events import Event
from forgehand.instance import Instance
from forgehand.runs import executions
from forgehand.runs.ending import settle
from forgehand.runs.run import Run
from forgehand.runs.subscriptions import subscribe
from forgehand.workflows.model import Workflow

_CARRIED_OVER = {"id", "created_at", "title", "url", "spent", "branch"}


def start(instance: Instance, workflow: Workflow, trigger: Event, occasion: str = "", **memo: Any) -> Run:
    """`occasion` tells apart runs on the same subject, such as those of a schedule."""
    run_id = Run.id_for(trigger.subject, workflow.name, occasion)
    earlier = instance.runs.find(run_id)
    if earlier and not earlier.open and not earlier.settled:
        settle(instance, earlier)
    cursor = _cursor_after(instance, earlier, trigger) if earlier else 0

    def blank() -> Run:
        return Run(
            id=run_id,
            workflow=workflow.name,
            actor=workflow.actor,
            subject=trigger.subject,
            title=workflow.title or str(trigger.subject),
            trigger=trigger.model_copy(update={"comment": None}),
            step=next(iter(workflow.steps)),
            cursor=cursor,
            answered=cursor,
            limits=instance.settings.limits,
            memo=memo,
        )

    def begin(run: Run) -> None:
        if run.attempt == 0 or restarts(run, trigger):
            fresh = {name: value for name, value in blank() if name not in _CARRIED_OVER}
            # What was merged is history, so more work needs a new branch.
            fresh |= {"branch": None} if run.status == "done" else {}
            run.set(**fresh | {"attempt": run.attempt + 1, "spent_before": run.cost_usd})

    run = instance.runs.change(run_id, begin, blank)
    finish_start(instance, run)
    return run


def finish_start(instance: Instance, run: Run) -> None:
    if run.launched or not run.open:
        return
    if run.epoch == 0:
        subscribe(instance, run, run.subject.key, run.trigger.order, run.trigger.at)
        instance.timeline.receive(run, run.trigger, spent=True)
    executions.launch(instance, run)


def restarts(run: Run, trigger: Event) -> bool:
    """Only by what came after the end. Forges keep whole seconds, and the order settles a tie."""
    return run.ended_at is not None and trigger.at >= int(run.ended_at) and trigger.order > run.trigger.order


def _cursor_after(instance: Instance, earlier: Run, trigger: Event) -> int:
    """Events meant for the new attempt may have reached the last one before it heard that it was over."""
    entries = instance.timeline.after(earlier.id, earlier.answered)
    meant = (e.seq - 1 for e in entries if e.event and e.event.order > trigger.order)
    return next(meant, entries[-1].seq if entries else earlier.answered)
