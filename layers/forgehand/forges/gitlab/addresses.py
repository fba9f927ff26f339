"""Where things are on GitLab."""

from urllib.parse import quote

from forgehand.subjects import Subject, SubjectKind

PAGE = 100
COLLECTIONS: dict[SubjectKind, str] = {"issue": "issues", "pull": "merge_requests"}


def project(name: str) -> str:
    return f"/projects/{segment(name)}"


def segment(name: str) -> str:
    return quote(name, safe="")


def subject_path(subject: Subject) -> str:
    return f"{project(subject.repository)}/{COLLECTIONS[subject.kind]}/{subject.number}"
