"""Reviewing on GitLab, which has no call for a whole review."""

from contextlib import suppress

from forgehand.forges.errors import ForgeError, ForgeUnavailable
from forgehand.forges.gitlab.addresses import PAGE, subject_path
from forgehand.forges.gitlab.quick_actions import inert
from forgehand.forges.http import Http
from forgehand.forges.values import Pull, Remark


def post_remarks(http: Http, pull: Pull, remarks: list[Remark], me: int) -> None:
    """Each is a request of its own, so a repeat leaves out those that are there."""
    path = subject_path(pull.subject)
    commits = _diff_commits(http, pull)
    notes = (discussion["notes"][0] for discussion in http.items(f"{path}/discussions", per_page=PAGE))
    posted = [(note.get("position") or {}, note["body"]) for note in notes if note["author"]["id"] == me]
    there = {(at.get("head_sha"), at.get("new_path"), at.get("new_line"), body) for at, body in posted}
    for remark in remarks:
        if (pull.head, remark.path, remark.line, inert(remark.text).rstrip()) not in there:
            _remark(http, path, commits, remark)


def withdraw(http: Http, pull: Pull, me: int) -> None:
    """Older versions send no event when a present reviewer is asked again."""
    path = subject_path(pull.subject)
    reviewers = [user["id"] for user in http.get(path)["reviewers"]]
    if me in reviewers:
        with suppress(ForgeError):
            http.send("PUT", path, {"reviewer_ids": [other for other in reviewers if other != me]})


def _diff_commits(http: Http, pull: Pull) -> dict[str, str]:
    for version in http.items(f"{subject_path(pull.subject)}/versions", per_page=PAGE):
        if version["head_commit_sha"] == pull.head:
            return {f"{name}_sha": version[f"{name}_commit_sha"] for name in ("base", "start", "head")}
    raise ForgeUnavailable(
        f"The forge of the connector {pull.subject.connector} has not yet made the diff of {pull.url}."
    )


def _remark(http: Http, path: str, commits: dict[str, str], remark: Remark) -> None:
    place = {"new_path": remark.path, "old_path": remark.old_path or remark.path, "new_line": remark.line}
    unchanged = {"old_line": remark.old_line} if remark.old_line else {}
    position = {"position_type": "text", **commits, **place, **unchanged}
    try:
        http.send("POST", f"{path}/discussions", {"body": inert(remark.text), "position": position})
    except ForgeError as error:
        if error.status != 400:
            raise
        # The line is outside the diff, or in a file too large to be shown.
        where = f"`{' '.join(remark.path.replace('`', '').split())}:{remark.line}`"
        http.send("POST", f"{path}/discussions", {"body": inert(f"{where}\n\n{remark.text}")})
