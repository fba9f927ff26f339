"""Gitea's API as a `Forge`."""

import base64
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cached_property
from itertools import islice
from typing import Any
from urllib.parse import quote, urljoin

from forgehand.config.connectors import Actor, Connector
from forgehand.events import Account, Comment, Event, order_of
from forgehand.forges import drafts
from forgehand.forges.addresses import issue_path, pull_path, repo_path
from forgehand.forges.errors import Conflict, ForgeError, NotFound
from forgehand.forges.forge import Forge
from forgehand.forges.gitea import labels, reading
from forgehand.forges.gitea.paging import PAGE, counted, timeline
from forgehand.forges.http import Http, basic
from forgehand.forges.paths import collide, touched
from forgehand.forges.providers import ReadSecret
from forgehand.forges.times import iso, seconds
from forgehand.forges.values import Alert, Attachment, Check, CheckState, Issue, Pull, Remark, Repository
from forgehand.subjects import Subject, is_listed

_EVERY_ISSUE = {"state": "all", "type": "issues", "limit": PAGE}
_STATES: dict[str, CheckState] = {"pending": "pending", "failure": "failed", "error": "failed"}


def connect(name: str, connector: Connector, actor: Actor, read_secret: ReadSecret) -> Forge:
    return Gitea(name, connector.url, actor.username, lambda: read_secret(actor.credential))


class Gitea:
    text_limit = 1_000_000

    def __init__(self, connector: str, url: str, username: str, token: Callable[[], str]) -> None:
        self._connector = connector
        self._url = url
        self._username = username
        self._token = token
        self._http = Http(connector, username, f"{url}/api/v1", lambda _: {"Authorization": f"token {token()}"})

    @cached_property
    def _account(self) -> Account:
        return reading.account(self._http.get("/user"))

    def account(self) -> Account:
        return self._account

    def repository(self, name: str) -> Repository:
        found = self._http.get(repo_path(name))
        return Repository(
            name=found["full_name"],
            url=found["html_url"],
            clone_url=f"{self._url}/{found['full_name']}.git",
            default_branch=found["default_branch"],
            # No repository is more visible than its owner.
            private=found["private"] or found["owner"]["visibility"] == "private",
            internal=not found["private"] and found["owner"]["visibility"] == "limited",
            empty=found["empty"],
        )

    def repositories(self, patterns: list[str]) -> list[str]:
        names = (found["full_name"] for found in counted(self._http, "/user/repos") if not found["archived"])
        return [name for name in names if is_listed(name, patterns)]

    def can_write(self, repository: str, account: Account) -> bool:
        # Only an admin may ask for someone's permission, but anyone may list the possible assignees.
        return any(str(user["id"]) == account.id for user in self._http.get(f"{repo_path(repository)}/assignees"))

    def git_authorization(self, repository: str, write: bool) -> str:
        return basic(self._username, self._token())

    def history(self, subject: Subject, since: float) -> list[Event]:
        # The issue first: the timeline of one that is gone answers 500.
        found = self._http.get(issue_path(subject))
        inline = self._inline_comments(subject)
        entries = timeline(self._http, issue_path(subject), len(inline), iso(since))
        events = [reading.opening(subject, found), *filter(None, (reading.event(subject, e) for e in entries))]
        events += map(Event.of_comment, inline)
        return sorted((event for event in events if event.at >= int(since)), key=lambda event: event.order)

    def changed(self, repositories: list[str], since: float) -> list[Subject]:
        return [
            Subject(self._connector, name, "pull" if found["pull_request"] else "issue", found["number"])
            for found in self._http.items("/repos/issues/search", state="all", since=iso(since), limit=PAGE)
            if is_listed(name := found["repository"]["full_name"], repositories)
        ]

    def redeliver(self) -> int:
        """Only Gitea's web pages can."""
        return 0

    def comments(self, subject: Subject) -> list[Comment]:
        if subject.kind == "issue":
            return [reading.comment(subject, found) for found in self._http.get(f"{issue_path(subject)}/comments")]
        inline = self._inline_comments(subject)
        entries = timeline(self._http, issue_path(subject), len(inline))
        remarks = [reading.comment(subject, entry) for entry in entries if reading.is_remark(entry)]
        return sorted(remarks + inline, key=lambda comment: comment.order)

    def _inline_comments(self, subject: Subject) -> list[Comment]:
        # A reply is filed under the review that began its thread and nowhere else, so every review is read.
        if subject.kind != "pull":
            return []
        return [
            reading.inline_comment(subject, review, found)
            for review in self._reviews(subject)
            if review["comments_count"] and review["state"] != "PENDING"
            for found in self._http.get(f"{pull_path(subject)}/reviews/{review['id']}/comments")
        ]

    def _reviews(self, subject: Subject) -> list[Any]:
        return counted(self._http, f"{pull_path(subject)}/reviews")

    def comment(self, subject: Subject, text: str) -> Comment:
        return reading.comment(subject, self._http.send("POST", f"{issue_path(subject)}/comments", {"body": text}))

    def edit_comment(self, subject: Subject, comment_id: str, text: str) -> None:
        self._http.send("PATCH", f"{repo_path(subject.repository)}/issues/comments/{comment_id}", {"body": text})

    def reply(self, to: Comment, text: str) -> Comment:
        if not to.thread:
            return self.comment(to.subject, text)
        # There is no call for a reply, but comments on one line are shown as one thread.
        line = int(to.thread.partition(":")[0])
        remark = {"path": to.path, "body": text, "new_position" if line > 0 else "old_position": abs(line)}
        review = self._http.send("POST", f"{pull_path(to.subject)}/reviews", {"event": "COMMENT", "comments": [remark]})
        at = seconds(review["submitted_at"])
        posted = {"id": f"review-{review['id']}", "url": review["html_url"], "at": at, "order": order_of(at)}
        return to.model_copy(update=posted | {"author": self.account(), "text": text})

    def attachments(self, subject: Subject, comments: list[Comment], body: str) -> list[Attachment]:
        wanted = {comment.id for comment in comments}
        holders = [found for found in self._http.get(f"{issue_path(subject)}/comments") if str(found["id"]) in wanted]
        if body:
            holders.insert(0, self._http.get(issue_path(subject)))
        return [
            Attachment(name=asset["name"], url=f"{self._url}/attachments/{quote(asset['uuid'])}")
            for holder in holders
            for asset in holder["assets"] or []
        ]

    def download(self, attachment: Attachment, limit: int) -> bytes | None:
        return self._http.download(attachment.url, limit)

    def issue(self, subject: Subject) -> Issue:
        return reading.issue(subject, self._http.get(issue_path(subject)))

    def issues(self, repository: str, label: str | None = None, own: bool = False, limit: int = 100) -> list[Issue]:
        if not label:
            found = self._listed(repository, own)
        elif shared := labels.shared(self._http, repository).get(label.lower()):
            found = self._searched(repository, own, shared["name"])
        elif known := labels.own(self._http, repository).get(label.lower()):
            found = self._listed(repository, own, known["name"])
        else:
            return []
        return [self._as_issue(repository, issue) for issue in islice(found, limit)]

    def _listed(self, repository: str, own: bool, label: str | None = None) -> Iterator[Any]:
        """A filter on any label but the repository's own lets every issue through."""
        query = {"labels": label, "created_by": self._username if own else None}
        return self._http.items(f"{repo_path(repository)}/issues", **_EVERY_ISSUE, **query)

    def _searched(self, repository: str, own: bool, label: str) -> Iterator[Any]:
        query = {"labels": label, "created": own, "owner": repository.partition("/")[0]}
        found = self._http.items("/repos/issues/search", **_EVERY_ISSUE, **query)
        return (issue for issue in found if issue["repository"]["full_name"].lower() == repository.lower())

    def open_issue(self, repository: str, title: str, body: str, labels: list[str]) -> Issue:
        issue = {"title": title, "body": body, "labels": [self._label_id(repository, label) for label in labels]}
        return self._as_issue(repository, self._http.send("POST", f"{repo_path(repository)}/issues", issue))

    def _as_issue(self, repository: str, found: Any) -> Issue:
        return reading.issue(Subject(self._connector, repository, "issue", found["number"]), found)

    def assign(self, subject: Subject, username: str) -> bool:
        possible = self._http.get(f"{repo_path(subject.repository)}/assignees")
        if username.lower() not in (user["login"].lower() for user in possible):
            return False
        self._http.send("PATCH", issue_path(subject), {"assignees": list({*self.issue(subject).assignees, username})})
        return True

    def add_label(self, subject: Subject, label: str) -> None:
        self._http.send(
            "POST", f"{issue_path(subject)}/labels", {"labels": [self._label_id(subject.repository, label)]}
        )

    def remove_label(self, subject: Subject, label: str) -> bool:
        present = [
            found for found in self._http.get(f"{issue_path(subject)}/labels") if found["name"].lower() == label.lower()
        ]
        for found in present:
            self._http.send("DELETE", f"{issue_path(subject)}/labels/{found['id']}")
        return bool(present)

    def _label_id(self, repository: str, label: str) -> int:
        found = labels.usable(self._http, repository).get(label.lower())
        found = found or self._http.send("POST", f"{repo_path(repository)}/labels", {"name": label, "color": "#5b6b7b"})
        return int(found["id"])

    def branches(self, repository: str) -> dict[str, str]:
        refs = self._http.find(f"{repo_path(repository)}/git/refs/heads") or []
        return {ref["ref"].removeprefix("refs/heads/"): ref["object"]["sha"] for ref in refs}

    def branch_head(self, repository: str, branch: str) -> str | None:
        # The list of branches is updated some time after a push; the refs are git's own.
        refs = self._http.find(f"{repo_path(repository)}/git/refs/heads/{quote(branch)}") or []
        return next((ref["object"]["sha"] for ref in refs if ref["ref"] == f"refs/heads/{branch}"), None)

    def read_file(self, repository: str, ref: str, path: str) -> bytes | None:
        with suppress(NotFound):
            return self._http.request("GET", f"{repo_path(repository)}/raw/{quote(path)}", {"ref": ref}).content
        return None

    def commit_file(self, repository: str, branch: str, base: str, path: str, text: str | None, message: str) -> None:
        start = branch if self.branch_head(repository, branch) else base
        present = self._http.find(f"{repo_path(repository)}/contents/{quote(path)}", ref=start)
        content = None if text is None else base64.b64encode(text.encode()).decode()
        if content == (present and present["content"]) and (start == branch or text is None):
            return
        operation = "delete" if text is None else "update" if present else "create"
        change = {"operation": operation, "path": path, "content": content, "sha": present and present["sha"]}
        commit = {"branch": start, "new_branch": branch, "message": message, "files": [change]}
        self._http.send("POST", f"{repo_path(repository)}/contents", commit)

    def file_url(self, repository: str, branch: str, path: str) -> str:
        return f"{self._url}/{quote(repository)}/src/branch/{quote(branch)}/{quote(path)}"

    def pull(self, subject: Subject) -> Pull:
        return reading.pull(subject, self._http.get(pull_path(subject)))

    def pulls(self, repository: str, open_only: bool, limit: int = 100) -> list[Pull]:
        state = "open" if open_only else "all"
        found = self._http.items(f"{repo_path(repository)}/pulls", state=state, sort="recentupdate", limit=PAGE)
        return [self._as_pull(repository, pull) for pull in islice(found, limit)]

    def pull_from(self, repository: str, branch: str) -> Pull | None:
        # The look-up by branches may give a closed pull request although an open one exists.
        found = self._http.items(f"{repo_path(repository)}/pulls", state="open", sort="recentupdate", limit=PAGE)
        pulls = (self._as_pull(repository, pull) for pull in found)
        return next((pull for pull in pulls if pull.branch == branch and not pull.fork), None)

    def open_pull(self, repository: str, branch: str, base: str, title: str, body: str, draft: bool) -> Pull:
        pull = {"head": branch, "base": base, "title": drafts.MARK + title if draft else title, "body": body}
        return self._as_pull(repository, self._http.send("POST", f"{repo_path(repository)}/pulls", pull))

    def _as_pull(self, repository: str, found: Any) -> Pull:
        return reading.pull(Subject(self._connector, repository, "pull", found["number"]), found)

    def describe_pull(self, subject: Subject, body: str) -> None:
        self._http.send("PATCH", issue_path(subject), {"body": body})

    def request_review(self, subject: Subject, username: str) -> None:
        self._http.send("POST", f"{pull_path(subject)}/requested_reviewers", {"reviewers": [username]})

    def may_conflict(self, pull: Pull, base_head: str) -> bool:
        # `mergeable` is false for every draft and lags behind the base, so look for files that both sides changed.
        if pull.merge_base == base_head:
            return False
        repo = repo_path(pull.subject.repository)
        commits = self._http.get(f"{repo}/compare/{pull.head}...{base_head}")["commits"]
        if any(parent["sha"] == pull.head for commit in commits for parent in commit["parents"]):
            return False
        theirs = {file["filename"] for commit in commits for file in commit["files"] or []}
        files = self._http.items(f"{pull_path(pull.subject)}/files", limit=PAGE)
        return bool(theirs) and collide(touched(files), theirs)

    def diff(self, subject: Subject) -> str:
        return self._http.request("GET", f"{pull_path(subject)}.diff").text

    def review(self, pull: Pull, summary: str, remarks: list[Remark]) -> None:
        comments = [{"path": remark.path, "new_position": remark.line, "body": remark.text} for remark in remarks]
        review = {"event": "COMMENT", "commit_id": pull.head, "body": summary, "comments": comments}
        self._http.send("POST", f"{pull_path(pull.subject)}/reviews", review)
        # Such a review leaves the request standing, and asking again would send no event.
        with suppress(Conflict):
            self._http.send("DELETE", f"{pull_path(pull.subject)}/requested_reviewers", {"reviewers": [self._username]})

    def checks(self, repository: str, commit: str) -> list[Check]:
        latest: dict[str, Any] = {}
        for status in self._http.items(f"{repo_path(repository)}/commits/{commit}/statuses", limit=PAGE):
            if status["id"] > latest.get(status["context"], {"id": 0})["id"]:
                latest[status["context"]] = status
        return [self._check(repository, status) for status in latest.values()]

    def _check(self, repository: str, status: Any) -> Check:
        state, url = _STATES.get(status["status"], "passed"), status["target_url"]
        check = Check(name=status["context"], state=state, description=status["description"], url=url)
        if url.startswith("/"):
            check.url = urljoin(self._url, url)
        # Actions reports a cancelled job as a failure, and links to it by its place in the run.
        if state == "failed" and status["description"] == "Has been cancelled":
            check.state = "cancelled"
        elif state == "failed" and (job := re.search(r"/actions/runs/(\d+)/jobs/(\d+)$", url)):
            check.log_id = f"{job[1]}/{job[2]}"
        return check

    def check_log(self, repository: str, check: Check) -> str:
        if not check.log_id:
            return ""
        run, place = check.log_id.split("/")
        with suppress(ForgeError, IndexError):
            jobs = self._http.get(f"{repo_path(repository)}/actions/runs/{run}/jobs")["jobs"]
            job = next((job for job in jobs if job["html_url"].endswith(f"/runs/{run}/jobs/{place}")), None)
            if job:
                return self._http.tail(f"{repo_path(repository)}/actions/jobs/{job['id']}/logs")
        return ""

    def alerts(self, repository: str) -> list[Alert]:
        """Gitea does no scanning."""
        return []
