"""One visit to one step: what the step may see and do, and the two things that it may answer."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from forgehand.config.repository import RepositorySettings
from forgehand.events import Comment, Event
from forgehand.forges.forge import Forge
from forgehand.forges.values import Repository
from forgehand.instance import Instance
from forgehand.posting.voice import Voice
from forgehand.runs.documents import Documents
from forgehand.runs.run import Run, Status
from forgehand.runs.state import State
from forgehand.runs.store import Superseded
from forgehand.runs.subscriptions import unsubscribe
from forgehand.runs.timeline import Entry, events_for
from forgehand.workflows.model import DONE


@dataclass(frozen=True)
class Outcome:
    name: str = DONE
    cursor: int | None = None
    """The place in the mailbox of the event that was taken."""


@dataclass(frozen=True)
class Waiting:
    """The step is entered again when the timeline has news, or at `until`."""

    status: Status
    stage: str
    until: float | None = None


class Held(Exception):
    """A person has taken over, so the step must be entered again later."""


class Visit:
    """A step may be entered many times in one visit, so all that it does must be safe to repeat."""

    def __init__(self, instance: Instance, run: Run, state: State, mailbox: list[Entry], first_try: bool) -> None:
        self.instance = instance
        self.run = run
        self.state = state
        self.first_try = first_try
        self.workflow = instance.catalog.workflow(run.workflow)
        self.step = self.workflow.steps[state.step]
        self.documents = Documents(instance, run)
        self.mailbox = self.events_in(mailbox)
        """The events after the cursor, by their place."""

    @property
    def forge(self) -> Forge:
        return self.instance.forge(self.run.subject.connector, self.run.actor)

    @property
    def voice(self) -> Voice:
        """Asked for before each post, so that none begins after a cancel or during a takeover."""
        self.check()
        return Voice(self.instance, self.run, self.first_try)

    @cached_property
    def repository(self) -> Repository:
        return Repository.model_validate(self.documents["repository"])

    @cached_property
    def settings(self) -> RepositorySettings:
        return RepositorySettings.model_validate(self.documents["repository"]["settings"])

    def key(self, effect: str = "") -> str:
        """Names an effect of this visit. It is the same in every epoch."""
        return f"{self.state.step}/{self.state.visit}/{effect}"

    def check(self) -> None:
        """Raises unless the step may still begin an effect."""
        self.change(lambda _: None)
        if self.run.held:
            raise Held

    def change(self, edit: Callable[[Run], object]) -> None:
        def fenced(run: Run) -> None:
            if not is_current(run, self.state):
                raise Superseded
            edit(run)

        self.run = self.instance.runs.change(self.run.id, fenced)

    def set(self, **fields: object) -> None:
        self.change(lambda run: run.set(**fields))

    def remember(self, **facts: Any) -> None:
        self.change(lambda run: run.memo.update(facts))

    def keep(self, name: str, document: Any, revision: int | None = None) -> None:
        """Stores a document for later steps and prompts. Unless told, its revision is the visit's number."""
        number = self.state.visit if revision is None else revision
        self.documents.write(name, number, document)
        self.change(lambda run: run.revisions.update({name: number}))

    def milestone(self, name: str, text: str = "", by: str | None = None, **data: Any) -> None:
        self.instance.timeline.milestone(self.run, name, self.key(), text, by, **data)

    def since_answered(self) -> dict[int, Event]:
        return self.events_in(self.instance.timeline.after(self.run.id, self.run.answered))

    def events_in(self, entries: list[Entry]) -> dict[int, Event]:
        return events_for(self.run, entries)

    def leave_subject(self) -> None:
        """The run takes no more notice of what started it, be the event in its mailbox already or on its way there."""
        self.remember(left_subject=True)
        unsubscribe(self.instance, self.run, self.run.subject.key)

    def comments_in(self, events: dict[int, Event]) -> dict[int, Comment]:
        """Those that ask for an answer, which a command such as `/approve` does not."""
        comments = {seq: event.comment for seq, event in events.items() if event.comment}
        return {seq: comment for seq, comment in comments.items() if not self.workflow.is_command(comment.text)}


def is_current(run: Run, state: State) -> bool:
    return run.open and (run.attempt, run.epoch) == (state.attempt, state.epoch) and run.visit <= state.visit
