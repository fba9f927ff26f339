"""A repository's tickets. The forge knows what became of them; the table remembers what the forge may lose."""

import re
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import cached_property

from forgehand.autonomy.tickets import LABEL, Fate, Ticket
from forgehand.errors import Transient
from forgehand.forges.errors import NotFound
from forgehand.forges.values import Issue, Pull
from forgehand.instance import Instance
from forgehand.routing.trust import Trust
from forgehand.runs.run import Run
from forgehand.storage.table import Item
from forgehand.subjects import Subject

_MOST_LISTED = 1000
_REASONS_READ = 20
_LONGEST_REASON = 1000
_ACCEPTING_LABEL = "accepted"
# As `templates/autonomous.md` begins a ticket that is filed in another repository.
_ABOUT = re.compile(r"\AAbout \[`([^`]+)`]")
# Longer than a step can run.
_LEASE_SECONDS = 330


class _Writer(Item):
    run: str = ""
    until: float = 0


class Backlog:
    """Several repositories may share a tracker, and each has a backlog of its own there."""

    def __init__(self, instance: Instance, run: Run, tracker: Subject) -> None:
        self.tracker = tracker
        self.forge = instance.forge(tracker.connector, run.actor)
        self._instance = instance
        self._run = run
        self.elsewhere = tracker.key != run.subject.key
        self._partition = f"backlog#{tracker.key}" + (f"#{run.subject.key}" if self.elsewhere else "")

    @cached_property
    def issues(self) -> list[Issue]:
        """Anyone may use the label, so only the actor's own count."""
        return self.forge.issues(self.tracker.repository, LABEL, own=True, limit=_MOST_LISTED)

    def review(self) -> list[Ticket]:
        """Every ticket with its fate as of now, newest first. Stores nothing."""
        listed = {issue.subject.number: issue for issue in self.issues}
        known = {n: Ticket(number=n, url=i.url, title=i.title) for n, i in listed.items() if self._is_ours(i)}
        known |= {ticket.number: ticket for ticket in self._stored()}
        for ticket in known.values():
            issue = listed.get(ticket.number) or self._unlisted(ticket)
            ticket.fate = fate_of(issue, ticket.fate, self._pulls, self._accepting_labels)
            merged = issue is not None and "merged" in _work_on(issue, self._pulls)
            ticket.fixed = ticket.fate == "done" and (ticket.fixed or merged)
        return sorted(known.values(), key=lambda ticket: -ticket.number)

    def read_reasons(self, tickets: list[Ticket]) -> None:
        """The last word of someone who may write to the repository. Older tickets keep the reason that they have."""
        trust, listed = Trust(self._instance, self.tracker), {issue.subject.number for issue in self.issues}
        for ticket in [t for t in tickets if t.fate == "dismissed" and t.number in listed][:_REASONS_READ]:
            comments = reversed(self.forge.comments(self._subject(ticket)))
            said = (c.text for c in comments if trust.is_person(c.author) and not trust.objection(c.author))
            ticket.reason = next(said, "")[:_LONGEST_REASON]

    def remember(self, tickets: list[Ticket]) -> None:
        stored = self._stored()
        for ticket in tickets:
            if ticket not in stored:
                self._instance.table.put((self._partition, f"ticket#{ticket.number:09d}"), ticket)

    def analyses(self) -> int:
        return len(self._instance.table.names(self._partition, "analysis#"))

    def note_analysis(self) -> None:
        self._instance.table.put((self._partition, f"analysis#{self._run.id}"), Item())

    @contextmanager
    def alone(self) -> Iterator[None]:
        """Two runs that write at once would not see each other's tickets."""
        key, now = (self._partition, "writer"), time.time()

        def take(writer: _Writer) -> None:
            if writer.run != self._run.id and writer.until > now:
                raise Transient(f"The run {writer.run} is writing tickets for {self.tracker}")
            writer.set(run=self._run.id, until=now + _LEASE_SECONDS)

        self._instance.table.change(key, _Writer, _Writer, take)
        try:
            yield
        finally:
            self._instance.table.delete(key)

    def _is_ours(self, issue: Issue) -> bool:
        about = _ABOUT.match(issue.body)
        return about[1].lower() == self._run.subject.repository.lower() if about else not self.elsewhere

    def _stored(self) -> list[Ticket]:
        return self._instance.table.query(self._partition, "ticket#", Ticket)

    def _subject(self, ticket: Ticket) -> Subject:
        return replace(self.tracker, kind="issue", number=ticket.number)

    def _unlisted(self, ticket: Ticket) -> Issue | None:
        """It has lost its label, or was deleted."""
        try:
            return self.forge.issue(self._subject(ticket))
        except NotFound:
            return None

    @cached_property
    def _pulls(self) -> list[Pull]:
        return self.forge.pulls(self.tracker.repository, open_only=False)

    @cached_property
    def _accepting_labels(self) -> set[str]:
        connector = self._instance.settings.connectors[self.tracker.connector]
        return {_ACCEPTING_LABEL, connector.label_of(self._run.actor).lower()}


def fate_of(issue: Issue | None, before: Fate, pulls: list[Pull], accepting_labels: set[str]) -> Fate:
    """Most forges record no reason for closing, so a ticket that is closed with no sign of work counts as dismissed."""
    if not issue:
        return "done" if before == "done" else "dismissed"
    work = _work_on(issue, pulls)
    taken = bool(issue.assignees) or not accepting_labels.isdisjoint(label.lower() for label in issue.labels)
    if issue.open:
        return "accepted" if taken or work - {"closed"} else "untouched"
    if issue.rejected:
        return "dismissed"
    if issue.completed or "merged" in work or before == "done":
        return "done"
    return "done" if taken and not work and before != "dismissed" else "dismissed"


def _work_on(issue: Issue, pulls: list[Pull]) -> set[str]:
    """The states of the pull requests that name it."""
    # A link's text, as in the changelog of a dependency, has another repository's number.
    mention = re.compile(rf"(?<![\w/>&\[])#{issue.subject.number}\b|{re.escape(issue.url)}\b")
    return {pull.state for pull in pulls if mention.search(f"{pull.title}\n{pull.body}")}
