"""What a review found, and where each finding can be posted."""

import html
import re
from typing import Literal, get_args

from pydantic import BaseModel, Field

from forgehand.events import Comment
from forgehand.forges.text import defuse
from forgehand.forges.values import Remark
from forgehand.reviewing.diffs import File

Severity = Literal["high", "medium", "low"]


class Finding(BaseModel):
    path: str = Field(description="The file, as the diff names it.")
    line: int = Field(description="The number that the diff shows before the line.")
    severity: Severity = Field(
        description="high: do not merge it so. medium: should be put right. low: the author may take it or leave it."
    )
    text: str = Field(pattern=r"\S", description="What is wrong, what follows from it, and what to do. Markdown.")
    guideline: str | None = Field(
        None, description="The reference of the section that this rests on, as `path.md#heading`, if there is one."
    )


def unsaid(findings: list[Finding], said: list[Comment]) -> list[Finding]:
    """The gravest first, without those that an earlier comment on the file, or a summary, has word for word."""
    earlier = [(comment, _words(comment.text)) for comment in said]
    new: dict[tuple[str, int, str], Finding] = {}
    for finding in sorted(findings, key=lambda finding: get_args(Severity).index(finding.severity)):
        words = _words(defuse(finding.text))
        about = (text for c, text in earlier if (c.path == finding.path if c.path else finding.path in c.text))
        if not any(words in text for text in about):
            new.setdefault((finding.path, finding.line, words), finding)
    return list(new.values())


def place(finding: Finding, files: list[File]) -> Remark | None:
    """None unless the diff shows the line: one such comment makes a forge refuse the whole review, or hide it."""
    for file in (file for file in files if file.path == finding.path):
        for line in (line for hunk in file.hunks for line in hunk if line.new == finding.line):
            return Remark(path=file.path, line=finding.line, text="", old_path=file.old_path, old_line=line.old)
    return None


def _words(text: str) -> str:
    return " ".join(["", *re.findall(r"\w+", html.unescape(text).lower()), ""])
