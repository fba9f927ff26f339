"""Posts for one run: each text defused, cut to fit, and marked so that it is never posted twice."""

import hashlib
import re
from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeVar

from forgehand.events import Comment
from forgehand.forges.errors import NotFound
from forgehand.forges.text import defuse, fit
from forgehand.forges.values import Issue
from forgehand.instance import Instance
from forgehand.posting.once import make_once
from forgehand.posting.templates import render
from forgehand.runs.run import Run
from forgehand.runs.store import partition
from forgehand.subjects import Subject

T = TypeVar("T")

_MARKER = re.compile(r"\s*<!-- forgehand [^>]*-->")
_ROOM_FOR_MARKS = 400


def unmarked(text: str) -> str:
    return _MARKER.sub("", text)


class Voice:
    def __init__(self, instance: Instance, run: Run, first_try: bool = False) -> None:
        """On the first try of a step nothing can have been posted yet, which saves looking."""
        self._instance = instance
        self._run = run
        self._first_try = first_try
        self._signature = f"<!-- forgehand {run.id}/{run.attempt}/"
        self._listed: dict[Subject, list[Comment]] = {}

    def text(self, template: str, **values: Any) -> str:
        """Every macro takes the run first."""
        return render(template, self._run, **values)

    def marker(self, key: str) -> str:
        digest = hashlib.sha256(key.encode()).hexdigest()[:12]
        return f"{self._signature}{digest} -->"

    def has_marked(self, text: str) -> bool:
        """In this attempt, under any key."""
        return self._signature in text

    def safe(self, subject: Subject, text: str, key: str, rest: str | None = None) -> str:
        """`rest` is where the whole of a text that is too long can be read."""
        limit = self._instance.forge(subject.connector, self._run.actor).text_limit - _ROOM_FOR_MARKS
        notice = self.text("run.cut", url=rest or self._instance.dashboard_url(self._run.id))
        return f"{fit(defuse(text), limit, notice)}\n\n{self.marker(key)}"

    def post(self, subject: Subject, key: str, text: str, rest: str | None = None) -> Comment:
        forge, body = self._instance.forge(subject.connector, self._run.actor), self.safe(subject, text, key, rest)
        return self.say_once(subject, key, lambda: forge.comment(subject, body))

    def reply(self, to: Comment, key: str, text: str) -> Comment:
        forge, body = self._instance.forge(to.subject.connector, self._run.actor), self.safe(to.subject, text, key)
        return self.say_once(to.subject, key, lambda: forge.reply(to, body))

    def say_once(self, subject: Subject, key: str, say: Callable[[], T]) -> Comment | T:
        def find() -> Comment | T | None:
            return Voice(self._instance, self._run).posted(subject, key)

        return self.posted(subject, key) or self.once(subject, key, find, say)

    def open_issue(self, place: Subject, key: str, title: str, text: str, labels: list[str]) -> Issue:
        """Once, among tries that follow each other within days. Anything older is for the caller to look for."""
        forge, body = self._instance.forge(place.connector, self._run.actor), self.safe(place, text, key)

        def find() -> Issue | None:
            return next((i for i in forge.issues(place.repository, own=True) if self.marker(key) in i.body), None)

        return self.once(place, key, find, lambda: forge.open_issue(place.repository, title, body, labels))

    def once(self, subject: Subject, key: str, find: Callable[[], T | None], make: Callable[[], T]) -> T:
        claim = f"claim#{self._run.attempt}/{hashlib.sha256(f'{subject.key} {key}'.encode()).hexdigest()[:24]}"
        return make_once(self._instance.table, (partition(self._run.id), claim), find, make)

    def posted(self, subject: Subject, key: str) -> Comment | None:
        """Anyone can copy a marker, so only the actor's own comments count."""
        if self._first_try:
            return None
        forge = self._instance.forge(subject.connector, self._run.actor)
        if subject not in self._listed:
            self._listed[subject] = [c for c in forge.comments(subject) if c.author.id == forge.account().id]
        return next((comment for comment in self._listed[subject] if self.marker(key) in comment.text), None)

    def status(self) -> str:
        return self.text("run.status", dashboard=self._instance.dashboard_url(self._run.id))

    def show_status(self) -> None:
        """Edits the status comment, if the run has one and it is out of date."""
        run = self._run
        if not run.status_comment or (text := self.status()) == run.status_shown:
            return
        forge = self._instance.forge(run.subject.connector, run.actor)
        with suppress(NotFound):
            forge.edit_comment(run.subject, run.status_comment, self.safe(run.subject, text, "status"))
        self.note_status(run.status_comment, text)

    def note_status(self, comment_id: str, text: str) -> None:
        """Records what the status comment says. If the attempt ended meanwhile, we have written over its last word."""
        run, shown = self._run, {"status_comment": comment_id, "status_shown": text}
        now = self._instance.runs.set(run, **shown)
        if now.attempt != run.attempt:
            now = run.model_copy(update=shown).set(status="cancelled", stage="I started over.", ended_at=now.started_at)
        if run.open and not now.open:
            Voice(self._instance, now).show_status()
