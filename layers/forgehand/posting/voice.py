"""Posts for one run: each text defused, cut to fit, and marked so that it is never posted twice."""

import hashlib
import re
from contextlib import suppress
from typing import Any

from forgehand.events import Comment
from forgehand.forges.http import NotFound
from forgehand.forges.text import defuse, fit
from forgehand.instance import Instance
from forgehand.posting.templates import render
from forgehand.runs.run import Run
from forgehand.subjects import Subject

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
        self._listed: dict[Subject, list[Comment]] = {}

    def text(self, template: str, **values: Any) -> str:
        """Every macro takes the run first."""
        return render(template, self._run, **values)

    def marker(self, key: str) -> str:
        digest = hashlib.sha256(key.encode()).hexdigest()[:12]
        return f"<!-- forgehand {self._run.id}/{self._run.attempt}/{digest} -->"

    def safe(self, subject: Subject, text: str, key: str, rest: str | None = None) -> str:
        """`rest` is where the whole of a text that is too long can be read."""
        limit = self._instance.forge(subject.connector, self._run.actor).text_limit - _ROOM_FOR_MARKS
        notice = self.text("run.cut", url=rest or self._instance.dashboard_url(self._run.id))
        return f"{fit(defuse(text), limit, notice)}\n\n{self.marker(key)}"

    def post(self, subject: Subject, key: str, text: str, rest: str | None = None) -> Comment:
        forge = self._instance.forge(subject.connector, self._run.actor)
        return self.posted(subject, key) or forge.comment(subject, self.safe(subject, text, key, rest))

    def reply(self, to: Comment, key: str, text: str) -> Comment:
        forge = self._instance.forge(to.subject.connector, self._run.actor)
        return self.posted(to.subject, key) or forge.reply(to, self.safe(to.subject, text, key))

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
        self._instance.runs.set(run, status_shown=text)
