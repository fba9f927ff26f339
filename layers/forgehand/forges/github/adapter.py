"""GitHub's REST API as a `Forge`."""

import base64
from contextlib import suppress
from functools import cached_property, partial
from itertools import islice
from typing import Any
from urllib.parse import quote

from forgehand.config.connectors import Actor, Connector
from forgehand.events import Account, Comment, Event
from forgehand.forges import drafts
from forgehand.forges.addresses import issue_path, pull_path, repo_path
from forgehand.forges.errors import Conflict, ForgeError, NotFound
from forgehand.forges.forge import Forge
from forgehand.forges.github import alerts, attachments, checks, reading
from forgehand.forges.github.access import Access, MachineUser
from forgehand.forges.github.addresses import PAGE
from forgehand.forges.github.app import App
from forgehand.forges.http import basic
from forgehand.forges.paths import collide, touched
from forgehand.forges.providers import ReadSecret
from forgehand.forges.values import Alert, Attachment, Check, Issue, Pull, Remark, Repository
from forgehand.subjects import Subject, is_listed

_MOST_COMPARED_FILES = 300


def connect(name: str, connector: Connector, actor: Actor, read_secret: ReadSecret) -> Forge:
    url, credential = connector.url, partial(read_secret, actor.credential)
    if actor.app:
        return GitHub(name, url, App(name, url, actor.username, actor.app.id, credential))
    return GitHub(name, url, MachineUser(name, url, actor.username, credential))


class GitHub:
    text_limit = 65_536

    def __init__(self, connector: str, url: str, access: Access) -> None:
        self._connector = connector
        self._url = url
        self._access = access
        self._http = access.http

    @cached_property
    def _account(self) -> Account:
        return reading.account(self._access.user())

    def account(self) -> Account:
        return self._account

    def repository(self, name: str) -> Repository:
        found = self._http.get(repo_path(name))
        return Repository(
            name=found["full_name"],
            url=found["html_url"],
            clone_url=f"{self._url}/{found['full_name']}.git",
            default_branch=found["default_branch"],
            private=found["private"] and found.get("visibility") != "internal",
            internal=found.get("visibility") == "internal",
            # The size is 0 for a while after the first push, too.
            empty=not found["size"] and not self.branch_head(name, found["default_branch"]),
        )

    def repositories(self, patterns: list[str]) -> list[str]:
        names = (found["full_name"] for found in self._access.repositories(patterns) if not found["archived"])
        return [name for name in names if is_listed(name, patterns)]

    def can_write(self, repository: str, account: Account) -> bool:
        found = self._http.find(f"{repo_path(repository)}/collaborators/{quote(account.username)}/permission")
        return bool(found) and found["permission"] in ("admin", "write")

    def git_authorization(self, repository: str, write: bool) -> str:
        return basic("x-access-token", self._access.git_token(repository, write))

    def history(self, subject: Subject, since: float) -> list[Event]:
        # No request names the time, so that each is the same as the last and costs nothing if nothing has changed.
        found = self._get_own(subject, pull_path(subject) if subject.kind == "pull" else issue_path(subject))
        entries = self._all(f"{issue_path(subject)}/timeline")
        events = [reading.opening(subject, found), *reading.timeline(subject, entries)]
        if subject.kind == "pull":
            reviews = [entry for entry in entries if entry.get("event") == "reviewed"]
            events += map(Event.of_comment, self._in_reviews(subject, reviews))
            events += reading.pushes(subject, found, self._activity(subject, found))
        return sorted((event for event in events if event.at >= int(since)), key=lambda event: event.order)

    def _get_own(self, subject: Subject, path: str) -> Any:
        """GitHub redirects to an issue that was moved, which may now be in a repository that is not served."""
        found = self._http.get(path)
        if not found["html_url"].lower().rsplit("/", 2)[0].endswith(f"/{subject.repository.lower()}"):
            raise NotFound(f"{subject} on the connector {self._connector} has moved. Ask again where it is now.", 404)
        return found

    def _activity(self, subject: Subject, found: Any) -> list[Any]:
        if reading.is_fork(found):
            return []
        ref = f"refs/heads/{found['head']['ref']}"
        return self._http.find(f"{repo_path(subject.repository)}/activity", ref=ref, per_page=PAGE) or []

    def changed(self, repositories: list[str], since: float) -> list[Subject]:
        subjects = (reading.subject_of(self._connector, found) for found in self._access.updated(repositories, since))
        return [subject for subject in subjects if is_listed(subject.repository, repositories)]

    def redeliver(self) -> int:
        return self._access.redeliver()

    def comments(self, subject: Subject) -> list[Comment]:
        comments = [reading.comment(subject, found) for found in self._all(f"{issue_path(subject)}/comments")]
        if subject.kind == "pull":
            comments += self._in_reviews(subject, self._all(f"{pull_path(subject)}/reviews"))
        return sorted(comments, key=lambda comment: comment.order)

    def _in_reviews(self, subject: Subject, reviews: list[Any]) -> list[Comment]:
        inline = self._all(f"{pull_path(subject)}/comments")
        return reading.review_bodies(subject, reviews) + reading.inline_comments(subject, reviews, inline)

    def comment(self, subject: Subject, text: str) -> Comment:
        return reading.comment(subject, self._http.send("POST", f"{issue_path(subject)}/comments", {"body": text}))

    def edit_comment(self, subject: Subject, comment_id: str, text: str) -> None:
        self._http.send("PATCH", f"{repo_path(subject.repository)}/issues/comments/{comment_id}", {"body": text})

    def reply(self, to: Comment, text: str) -> Comment:
        first = to.thread and self._http.find(f"{repo_path(to.subject.repository)}/pulls/comments/{to.thread}")
        if not first:
            return self.comment(to.subject, text)
        # GitHub's description does not open the call for replies to Apps, so this uses the one for comments.
        reply = {"body": text, "in_reply_to": first["id"], "commit_id": first["commit_id"], "path": first["path"]}
        return reading.inline_comment(to.subject, self._http.send("POST", f"{pull_path(to.subject)}/comments", reply))

    def attachments(self, subject: Subject, comments: list[Comment], body: str) -> list[Attachment]:
        return attachments.attachments(self._http, self._url, subject, comments, body)

    def download(self, attachment: Attachment, limit: int) -> bytes | None:
        return self._http.download(attachment.url, limit)

    def issue(self, subject: Subject) -> Issue:
        return reading.issue(subject, self._get_own(subject, issue_path(subject)))

    def issues(self, repository: str, label: str | None = None, own: bool = False, limit: int = 100) -> list[Issue]:
        query = {"state": "all", "labels": label, "creator": self.account().username if own else None}
        found = self._http.items(f"{repo_path(repository)}/issues", per_page=PAGE, **query)
        return list(islice((self._as_issue(repository, each) for each in found if not each.get("pull_request")), limit))

    def open_issue(self, repository: str, title: str, body: str, labels: list[str]) -> Issue:
        issue = {"title": title, "body": body, "labels": labels}
        return self._as_issue(repository, self._http.send("POST", f"{repo_path(repository)}/issues", issue))

    def _as_issue(self, repository: str, found: Any) -> Issue:
        return reading.issue(Subject(self._connector, repository, "issue", found["number"]), found)

    def assign(self, subject: Subject, username: str) -> bool:
        if username.endswith("[bot]"):
            return False
        # GitHub drops an account that cannot be assigned, and says nothing.
        found = self._http.send("POST", f"{issue_path(subject)}/assignees", {"assignees": [username]})
        return username.lower() in map(str.lower, reading.issue(subject, found).assignees)

    def add_label(self, subject: Subject, label: str) -> None:
        self._http.send("POST", f"{issue_path(subject)}/labels", {"labels": [label]})

    def remove_label(self, subject: Subject, label: str) -> bool:
        # A write counts against the hourly limit even when there is nothing to remove.
        for found in self._all(f"{issue_path(subject)}/labels"):
            if found["name"].lower() == label.lower():
                with suppress(NotFound):
                    self._http.send("DELETE", f"{issue_path(subject)}/labels/{quote(found['name'], safe='')}")
                return True
        return False

    def branches(self, repository: str) -> dict[str, str]:
        return {found["name"]: found["commit"]["sha"] for found in self._all(f"{repo_path(repository)}/branches")}

    def branch_head(self, repository: str, branch: str) -> str | None:
        # An empty repository answers 409.
        with suppress(NotFound, Conflict):
            return str(self._http.get(f"{repo_path(repository)}/git/ref/heads/{quote(branch)}")["object"]["sha"])
        return None

    def read_file(self, repository: str, ref: str, path: str) -> bytes | None:
        return self._content(repository, self._file(repository, ref, path))

    def _file(self, repository: str, ref: str, path: str) -> Any:
        found = self._http.find(f"{repo_path(repository)}/contents/{quote(path)}", ref=ref)
        return found if isinstance(found, dict) and found["type"] == "file" else None

    def _content(self, repository: str, file: Any) -> bytes | None:
        if file and file["encoding"] != "base64":
            # A file of over 1 MB comes without its content.
            file = self._http.get(f"{repo_path(repository)}/git/blobs/{file['sha']}")
        return base64.b64decode(file["content"]) if file else None

    def commit_file(self, repository: str, branch: str, base: str, path: str, text: str | None, message: str) -> None:
        head = self.branch_head(repository, branch)
        start = head or self.branch_head(repository, base)
        present = self._file(repository, start, path) if start else None
        if start and not head and (present or text is not None):
            self._http.send("POST", f"{repo_path(repository)}/git/refs", {"ref": f"refs/heads/{branch}", "sha": start})
        if self._content(repository, present) == (None if text is None else text.encode()):
            return
        change = {"branch": branch, "message": message} | ({"sha": present["sha"]} if present else {})
        if text is not None:
            change["content"] = base64.b64encode(text.encode()).decode()
        self._http.send("DELETE" if text is None else "PUT", f"{repo_path(repository)}/contents/{quote(path)}", change)

    def file_url(self, repository: str, branch: str, path: str) -> str:
        return f"{self._url}/{quote(repository)}/blob/{quote(branch)}/{quote(path)}"

    def pull(self, subject: Subject) -> Pull:
        return reading.pull(subject, self._http.get(pull_path(subject)))

    def pulls(self, repository: str, open_only: bool, limit: int = 100) -> list[Pull]:
        query = {"state": "open" if open_only else "all", "sort": "updated", "direction": "desc"}
        found = self._http.items(f"{repo_path(repository)}/pulls", per_page=PAGE, **query)
        return [self._as_pull(repository, pull) for pull in islice(found, limit)]

    def pull_from(self, repository: str, branch: str) -> Pull | None:
        found = self._all(f"{repo_path(repository)}/pulls", head=f"{repository.partition('/')[0]}:{branch}")
        pulls = (self._as_pull(repository, pull) for pull in found)
        return next((pull for pull in pulls if pull.branch == branch and not pull.fork), None)

    def open_pull(self, repository: str, branch: str, base: str, title: str, body: str, draft: bool) -> Pull:
        pull = {"head": branch, "base": base, "title": title, "body": body, "draft": draft}
        try:
            found = self._http.send("POST", f"{repo_path(repository)}/pulls", pull)
        except Conflict as refusal:
            if not draft or "draft pull requests are not supported" not in str(refusal).lower():
                raise
            marked = pull | {"title": drafts.MARK + title, "draft": False}
            found = self._http.send("POST", f"{repo_path(repository)}/pulls", marked)
        return self._as_pull(repository, found)

    def _as_pull(self, repository: str, found: Any) -> Pull:
        return reading.pull(Subject(self._connector, repository, "pull", found["number"]), found)

    def describe_pull(self, subject: Subject, body: str) -> None:
        self._http.send("PATCH", pull_path(subject), {"body": body})

    def request_review(self, subject: Subject, username: str) -> None:
        self._http.send("POST", f"{pull_path(subject)}/requested_reviewers", {"reviewers": [username]})

    def may_conflict(self, pull: Pull, base_head: str) -> bool:
        # `mergeable` is worked out later and does not say against which base, so look for files that both changed.
        def changed(start: str, end: str) -> list[Any]:
            compared = self._http.get(f"{repo_path(pull.subject.repository)}/compare/{start}...{end}", per_page=1)
            return list(compared.get("files") or [])

        if not (theirs := changed(pull.head, base_head)) or not (ours := changed(base_head, pull.head)):
            return False
        return max(len(ours), len(theirs)) >= _MOST_COMPARED_FILES or collide(touched(ours), touched(theirs))

    def diff(self, subject: Subject) -> str:
        try:
            return self._http.request("GET", pull_path(subject), accept="application/vnd.github.diff").text
        except ForgeError as refusal:
            if refusal.status not in (406, 422):
                raise
        # A diff that is too large, or too slow to make, is still to be had file by file.
        return "".join(map(reading.file_diff, self._all(f"{pull_path(subject)}/files")))

    def review(self, pull: Pull, summary: str, remarks: list[Remark]) -> None:
        comments = [{"path": each.path, "line": each.line, "side": "RIGHT", "body": each.text} for each in remarks]
        review = {"event": "COMMENT", "commit_id": pull.head, "body": summary, "comments": comments}
        self._http.send("POST", f"{pull_path(pull.subject)}/reviews", review)

    def checks(self, repository: str, commit: str) -> list[Check]:
        return checks.checks(self._http, repository, commit)

    def check_log(self, repository: str, check: Check) -> str:
        return checks.log(self._http, repository, check)

    def alerts(self, repository: str) -> list[Alert]:
        return alerts.alerts(self._http, repository)

    def _all(self, path: str, **query: Any) -> list[Any]:
        return list(self._http.items(path, per_page=PAGE, **query))
