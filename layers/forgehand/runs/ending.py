"""Ends a run. The status is written first; whatever is still running reads it and stops."""

import time
from contextlib import suppress

from forgehand.errors import Problem
from forgehand.instance import Instance
from forgehand.posting.voice import Voice
from forgehand.receiving.hints import HINT, Hint
from forgehand.runs import executions, waits
from forgehand.runs.parents import tell_parents
from forgehand.runs.run import Ending, Run
from forgehand.workers import lifecycle


def end(instance: Instance, run: Run, ending: Ending, reason: str, at: float | None = None) -> Run:
    """`at` is the time of the event that ends it. Does nothing if this attempt has already ended."""

    def close(stored: Run) -> None:
        if stored.open and stored.attempt == run.attempt:
            stored.set(status=ending, stage=reason[:4000], ended_at=at or time.time(), gate=None, takeover=None)

    return instance.runs.change(run.id, close)


def settle(instance: Instance, run: Run, from_within: bool = False) -> None:
    """Stops what an ended run left running, and says how it ended. The sweeper repeats this until it gets through."""
    if run.open or run.settled:
        return
    if not from_within:
        executions.stop(instance, run)
    lifecycle.dismiss(instance, run)
    waits.forget(instance, run.id, run.attempt)
    instance.timeline.milestone(run, f"run.{run.status}", "", run.stage)
    tell_parents(instance, run)
    # Where the issue is gone or the token refused, the dashboard is the only place left to say it.
    with suppress(Problem):
        _announce(instance, run)
    if run.status == "done":
        _route_again(instance, run)
    instance.runs.set(run, settled=True)


def _route_again(instance: Instance, run: Run) -> None:
    """What came after the event that ended the run found it still open, and so could not start the next attempt."""
    unread = (entry.event for entry in instance.timeline.after(run.id, run.cursor) if entry.event)
    ended_at = int(run.ended_at or 0)
    for kind in sorted({event.kind for event in unread if event.subject == run.subject and event.at >= ended_at}):
        instance.aws.publish(HINT, Hint(kind, run.subject, run.id, ended_at).to_detail())


def _announce(instance: Instance, run: Run) -> None:
    voice = Voice(instance, run)
    # The step that posted the status comment may have died before it could record that.
    if run.subject.number and not run.status_comment and (posted := voice.posted(run.subject, "status")):
        run.status_comment = posted.id
    if run.status == "failed" and run.subject.number:
        voice.post(run.subject, "failed", voice.text("run.failed"))
    voice.show_status()
