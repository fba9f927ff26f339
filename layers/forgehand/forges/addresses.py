"""The paths that the APIs of GitHub, Gitea and Forgejo have in common."""

from urllib.parse import quote

from forgehand.subjects import Subject


def repo_path(name: str) -> str:
    return f"/repos/{quote(name)}"


def issue_path(subject: Subject) -> str:
    return f"{repo_path(subject.repository)}/issues/{subject.number}"


def pull_path(subject: Subject) -> str:
    return f"{repo_path(subject.repository)}/pulls/{subject.number}"
