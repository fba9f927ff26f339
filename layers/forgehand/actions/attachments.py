"""Fetches attachments for the agent. What a file is, its bytes decide."""

import hashlib
import re
from pathlib import PurePosixPath

from forgehand.events import Comment
from forgehand.forges.errors import ForgeError
from forgehand.jobs import Job
from forgehand.steps.visit import Visit
from forgehand.subjects import Subject
from forgehand.workers.storage import write_file

MOST_FILES = 10
MOST_BYTES = 5 * 1024 * 1024
_SIGNATURES = {
    rb"\x89PNG\r\n": ".png",
    rb"\xff\xd8\xff": ".jpg",
    rb"GIF8[79]a": ".gif",
    rb"RIFF....WEBP": ".webp",
    rb"%PDF-": ".pdf",
}
_NOT_TEXT = {*_SIGNATURES.values(), ".jpeg", ""}


def fetch_attachments(
    visit: Visit, subject: Subject, comments: list[Comment], body: str
) -> tuple[list[str], list[str]]:
    """The names of the stored files, and a note on each that was skipped."""
    stored, skipped = [], []
    for number, attachment in enumerate(visit.forge.attachments(subject, comments, body)):
        path = PurePosixPath(re.sub(r"[^\w.-]+", "_", attachment.name, flags=re.ASCII)[-80:])
        if number == MOST_FILES:
            skipped.append(f"`{path}` and any after it, as I take at most {MOST_FILES} at a time")
            break
        try:
            content = visit.forge.download(attachment, MOST_BYTES)
        except ForgeError:
            skipped.append(f"`{path}` could not be downloaded")
            continue
        if content is None:
            skipped.append(f"`{path}` is larger than {MOST_BYTES // 2**20} MB")
        elif suffix := suffix_of(content, path.suffix.lower()):
            stored.append(f"{hashlib.sha256(attachment.url.encode()).hexdigest()[:6]}-{path.stem}{suffix}")
            write_file(visit.instance, visit.run, stored[-1], content)
        else:
            skipped.append(f"`{path}` is not an image, a PDF or text")
    return stored, skipped


def attach_to(visit: Visit, job: Job, comments: list[Comment]) -> list[str]:
    """Gives the job what came with these comments. The result is a note on each file that was skipped."""
    notes = []
    for subject in {comment.subject for comment in comments}:
        stored, skipped = fetch_attachments(visit, subject, [c for c in comments if c.subject == subject], "")
        job.files = [*job.files, *stored]
        notes += skipped
    if notes:
        visit.milestone("attachments.skipped", "\n".join(notes))
    return notes


def suffix_of(content: bytes, given: str) -> str | None:
    for signature, suffix in _SIGNATURES.items():
        if re.match(signature, content, re.DOTALL):
            return suffix
    if b"\0" in content:
        return None
    return ".txt" if given in _NOT_TEXT else given
