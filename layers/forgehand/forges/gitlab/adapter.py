"""GitLab's API as a `Forge`."""

import base64
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cached_property
from itertools import islice
from typing import Any, TypeVar
from urllib.parse import quote, unquote

from forgehand.config.connectors import Actor, Connector
from forgehand.events import Account, Comment, Event
from forgehand.forges.errors import ForgeError, NotFound
from forgehand.forges.forge import Forge
from forgehand.forges.gitlab import alerts, checks, reading, reviews
from forgehand.forges.gitlab.addresses import COLLECTIONS, PAGE, project, segment, subject_path
from forgehand.forges.gitlab.quick_actions import inert
from forgehand.forges.http import Http, basic
from forgehand.forges.paths import collide
from forgehand.forges.providers import ReadSecret
from forgehand.forges.times import iso
from forgehand.forges.values import Alert, Attachment, Check, Issue, Pull, Remark, Repository
from forgehand.subjects import Subject, is_listed

DEVELOPER = 30

Authored = TypeVar("Authored", Comment, Event, Issue, Pull)

_TOUCH_SECONDS = 60
_UPLOAD = re.compile(r"/uploads/([0-9a-f]{32})/([^\s/)\"'<>?#]+)")


def connect(name: str, connector: Connector, actor: Actor, read_secret: ReadSecret) -> Forge:
    return GitLab(name, connector.url, actor.username, lambda: read_secret(actor.credential))


class GitLab:
    text_limit = 250_000
    """A description holds a megabyte, and a character may take four bytes."""

    def __init__(self, connector: str, url: str, username: str, token: Callable[[], str]) -> None:
        self._connector = connector
        self._url = url
        self._username = username
        self._token = token
        # Unlike PRIVATE-TOKEN, this header does not follow a download to the object store.
        self._http = Http(connector, username, f"{url}/api/v4", lambda _: {"Authorization": f"Bearer {token()}"})
        self._bots: dict[str, bool] = {}

    def _all(self, path: str, **query: Any) -> Iterator[Any]:
        return self._http.items(path, per_page=PAGE, **query)

    @cached_property
    def _account(self) -> Account:
        return reading.account(self._http.get("/user"))

    def account(self) -> Account:
        return self._account

    def _vetted(self, value: Authored) -> Authored:
        """Marks the author if it is a bot, which takes a request for each account."""
        if author := value.author:
            if author.id not in self._bots:
                self._bots[author.id] = reading.account(self._http.find(f"/users/{author.id}")).bot
            author.bot = self._bots[author.id]
        return value

    def repository(self, name: str) -> Repository:
        found = self._http.get(project(name))
        return Repository(
            name=found["path_with_namespace"],
            url=found["web_url"],
            clone_url=f"{self._url}/{found['path_with_namespace']}.git",
            default_branch=found.get("default_branch") or "main",
            private=found["visibility"] == "private",
            internal=found["visibility"] == "internal",
            empty=found["empty_repo"],
        )

    def repositories(self, patterns: list[str]) -> list[str]:
        return [found["path_with_namespace"] for found in self._projects(patterns)]

    def _projects(self, patterns: list[str]) -> Iterator[Any]:
        projects = self._all("/projects", membership=True, simple=True, archived=False)
        return (found for found in projects if is_listed(found["path_with_namespace"], patterns))

    def can_write(self, repository: str, account: Account) -> bool:
        member = self._http.find(f"{project(repository)}/members/all/{account.id}")
        return bool(member and member["state"] == "active" and member["access_level"] >= DEVELOPER)

    def git_authorization(self, repository: str, write: bool) -> str:
        return basic(self._username, self._token())

    def history(self, subject: Subject, since: float) -> list[Event]:
        path = subject_path(subject)
        # Labels are read before notes, so that an approval is never seen without the comments that came before it.
        events = [
            reading.opening(subject, self._http.get(path)),
            *reading.state_events(subject, list(self._all(f"{path}/resource_state_events"))),
            *reading.label_events(subject, list(self._all(f"{path}/resource_label_events"))),
        ]
        discussions = list(self._all(f"{path}/discussions"))
        events += reading.noted_events(subject, discussions)
        events += map(Event.of_comment, reading.comments(subject, self._page(subject), discussions))
        return sorted((self._vetted(event) for event in events if event.at >= int(since)), key=lambda e: e.order)

    def changed(self, repositories: list[str], since: float) -> list[Subject]:
        # The instance-wide lists take in every public project, so each top-level group is asked instead.
        scopes = set(map(_scope, self._projects(repositories)))
        # A comment within a minute of the last change leaves `updated_at` as it was.
        after = iso(since - _TOUCH_SECONDS)
        return [
            Subject(self._connector, name, kind, found["iid"])
            for scope in sorted(scopes)
            for kind, collection in COLLECTIONS.items()
            for found in self._all(f"{scope}/{collection}", scope="all", state="all", updated_after=after)
            if is_listed(name := re.split("[#!]", found["references"]["full"])[0], repositories)
        ]

    def redeliver(self) -> int:
        """That takes a Maintainer."""
        return 0

    def comments(self, subject: Subject) -> list[Comment]:
        comments = reading.comments(
            subject, self._page(subject), list(self._all(f"{subject_path(subject)}/discussions"))
        )
        return [self._vetted(comment) for comment in comments]

    def comment(self, subject: Subject, text: str) -> Comment:
        note = self._http.send("POST", f"{subject_path(subject)}/notes", {"body": inert(text)})
        return self._vetted(reading.comment(subject, self._page(subject), note))

    def edit_comment(self, subject: Subject, comment_id: str, text: str) -> None:
        self._http.send("PUT", f"{subject_path(subject)}/notes/{comment_id}", {"body": inert(text)})

    def reply(self, to: Comment, text: str) -> Comment:
        if not to.thread:
            return self.comment(to.subject, text)
        note = self._http.send(
            "POST", f"{subject_path(to.subject)}/discussions/{to.thread}/notes", {"body": inert(text)}
        )
        return self._vetted(reading.comment(to.subject, self._page(to.subject), note, to.thread))

    def _page(self, subject: Subject) -> str:
        return f"{self._url}/{quote(subject.repository)}/-/{COLLECTIONS[subject.kind]}/{subject.number}"

    def attachments(self, subject: Subject, comments: list[Comment], body: str) -> list[Attachment]:
        # The address in the text is a web page, which takes no token.
        uploads = f"{self._url}/api/v4{project(subject.repository)}/uploads"
        found = _UPLOAD.findall("\n".join([body, *(comment.text for comment in comments)]))
        return [
            Attachment(name=name, url=f"{uploads}/{secret}/{segment(name)}")
            for secret, name in dict.fromkeys((secret, unquote(name)) for secret, name in found)
            if name.strip(".")
        ]

    def download(self, attachment: Attachment, limit: int) -> bytes | None:
        return self._http.download(attachment.url, limit)

    def issue(self, subject: Subject) -> Issue:
        found = self._http.get(subject_path(subject))
        if found.get("confidential") and not self.repository(subject.repository).private:
            raise ForgeError(
                f"{subject} is confidential, but whoever can see the project could read a plan or a merge request "
                "for it. Turn confidentiality off, or open the issue in a private project."
            )
        return self._vetted(reading.issue(subject, found))

    def issues(self, repository: str, label: str | None = None, own: bool = False, limit: int = 100) -> list[Issue]:
        query = {
            "labels": label and self._spelling(repository, label),
            "author_id": self.account().id if own else None,
            "confidential": None if self.repository(repository).private else False,
        }
        found = self._all(f"{project(repository)}/issues", **query)
        return [self._as_issue(repository, issue) for issue in islice(found, limit)]

    def open_issue(self, repository: str, title: str, body: str, labels: list[str]) -> Issue:
        names = ",".join(self._spelling(repository, label) for label in labels)
        issue = {"title": title, "description": inert(body), "labels": names}
        made = self._http.send("POST", f"{project(repository)}/issues", issue)
        return self._vetted(self._as_issue(repository, made))

    def _as_issue(self, repository: str, found: Any) -> Issue:
        return reading.issue(Subject(self._connector, repository, "issue", found["iid"]), found)

    def assign(self, subject: Subject, username: str) -> bool:
        return self._add_person(subject, "assignee", username)

    def _add_person(self, subject: Subject, role: str, username: str) -> bool:
        """The free tier keeps only the first of a list, and every tier silently drops whoever has no access."""
        wanted = [user["id"] for user in self._http.get("/users", username=username)]
        present = [user["id"] for user in self._http.get(subject_path(subject))[f"{role}s"]]
        if not wanted or wanted[0] in present:
            return bool(wanted)
        changed = self._http.send("PUT", subject_path(subject), {f"{role}_ids": wanted + present})
        return wanted[0] in (user["id"] for user in changed[f"{role}s"])

    def add_label(self, subject: Subject, label: str) -> None:
        self._http.send("PUT", subject_path(subject), {"add_labels": self._spelling(subject.repository, label)})

    def remove_label(self, subject: Subject, label: str) -> bool:
        present = [name for name in self._http.get(subject_path(subject))["labels"] if name.lower() == label.lower()]
        if present:
            self._http.send("PUT", subject_path(subject), {"remove_labels": ",".join(present)})
        return bool(present)

    def _spelling(self, repository: str, label: str) -> str:
        """GitLab tells labels apart by case, and creates any that it is given and does not know."""
        names = (found["name"] for found in self._all(f"{project(repository)}/labels", search=label))
        return next((name for name in names if name.lower() == label.lower()), label)

    def branches(self, repository: str) -> dict[str, str]:
        listed = self._all(f"{project(repository)}/repository/branches")
        return {found["name"]: found["commit"]["id"] for found in listed}

    def branch_head(self, repository: str, branch: str) -> str | None:
        found = self._http.find(f"{project(repository)}/repository/branches/{segment(branch)}")
        return str(found["commit"]["id"]) if found else None

    def read_file(self, repository: str, ref: str, path: str) -> bytes | None:
        with suppress(NotFound):
            file = f"{project(repository)}/repository/files/{segment(path)}/raw"
            return self._http.request("GET", file, {"ref": ref}).content
        return None

    def commit_file(self, repository: str, branch: str, base: str, path: str, text: str | None, message: str) -> None:
        start = branch if self.branch_head(repository, branch) else base
        present = self.read_file(repository, start, path)
        content = None if text is None else text.encode()
        if content == present:
            if start != branch and content is not None:
                self._http.send("POST", f"{project(repository)}/repository/branches", {"branch": branch, "ref": base})
            return
        action = "delete" if content is None else "create" if present is None else "update"
        encoded = base64.b64encode(content or b"").decode()
        change = {"action": action, "file_path": path, "content": encoded, "encoding": "base64"}
        commit = {"branch": branch, "commit_message": message, "actions": [change]}
        origin = {} if start == branch else {"start_branch": start}
        self._http.send("POST", f"{project(repository)}/repository/commits", commit | origin)

    def file_url(self, repository: str, branch: str, path: str) -> str:
        return f"{self._url}/{quote(repository)}/-/blob/{quote(branch)}/{quote(path)}"

    def pull(self, subject: Subject) -> Pull:
        return self._vetted(reading.pull(subject, self._http.get(subject_path(subject))))

    def pulls(self, repository: str, open_only: bool, limit: int = 100) -> list[Pull]:
        return list(islice(self._pulls(repository, state="opened" if open_only else "all"), limit))

    def pull_from(self, repository: str, branch: str) -> Pull | None:
        return next(
            (pull for pull in self._pulls(repository, state="opened", source_branch=branch) if not pull.fork), None
        )

    def _pulls(self, repository: str, **query: Any) -> Iterator[Pull]:
        found = self._all(f"{project(repository)}/merge_requests", order_by="updated_at", **query)
        return (self._as_pull(repository, pull) for pull in found)

    def open_pull(self, repository: str, branch: str, base: str, title: str, body: str, draft: bool) -> Pull:
        pull = {
            "source_branch": branch,
            "target_branch": base,
            "title": f"Draft: {title}" if draft else title,
            "description": inert(body),
            "remove_source_branch": True,
        }
        made = self._http.send("POST", f"{project(repository)}/merge_requests", pull)
        return self._vetted(self._as_pull(repository, made))

    def _as_pull(self, repository: str, found: Any) -> Pull:
        return reading.pull(Subject(self._connector, repository, "pull", found["iid"]), found)

    def describe_pull(self, subject: Subject, body: str) -> None:
        self._http.send("PUT", subject_path(subject), {"description": inert(body)})

    def request_review(self, subject: Subject, username: str) -> None:
        if not self._add_person(subject, "reviewer", username):
            raise ForgeError(f"{username} cannot be asked to review in {subject.repository}. Give the account access.")

    def may_conflict(self, pull: Pull, base_head: str) -> bool:
        # `has_conflicts` is worked out some time after a push, so look for files that both sides changed.
        if pull.merge_base == base_head:
            return False
        theirs = self._touched(pull.subject.repository, pull.head, base_head)
        if theirs == set():
            return False
        ours = self._touched(pull.subject.repository, base_head, pull.head)
        return theirs is None or ours is None or collide(ours, theirs)

    def _touched(self, repository: str, other: str, commit: str) -> set[str] | None:
        """The files that the commit has changed since it parted from the other, or None if they are too many."""
        found = self._http.get(f"{project(repository)}/repository/compare", **{"from": other, "to": commit})
        if found["compare_timeout"]:
            return None
        return {file[side] for file in found["diffs"] for side in ("old_path", "new_path")}

    def diff(self, subject: Subject) -> str:
        return self._http.request("GET", f"{subject_path(subject)}/raw_diffs").text

    def review(self, pull: Pull, summary: str, remarks: list[Remark]) -> None:
        """The summary comes last, as it marks the review as made."""
        me = int(self.account().id)
        if remarks:
            reviews.post_remarks(self._http, pull, remarks, me)
        self.comment(pull.subject, summary)
        reviews.withdraw(self._http, pull, me)

    def checks(self, repository: str, commit: str) -> list[Check]:
        return checks.checks(self._http, repository, commit, f"{self._url}/{quote(repository)}/-/jobs")

    def check_log(self, repository: str, check: Check) -> str:
        return checks.log(self._http, repository, check)

    def alerts(self, repository: str) -> list[Alert]:
        return alerts.alerts(self._http, repository)


def _scope(found: Any) -> str:
    name = found["path_with_namespace"]
    return f"/groups/{segment(name.partition('/')[0])}" if found["namespace"]["kind"] == "group" else project(name)
