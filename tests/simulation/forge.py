"""A forge in memory. It keeps whole seconds, as real ones do, and sends a webhook for every change."""

import itertools
import time
from dataclasses import dataclass, field

from forgehand.events import Account, Comment, Event, order_of
from forgehand.forges.errors import Conflict, NotFound
from forgehand.forges.values import Issue, Pull, Repository
from forgehand.receiving.hints import Hint
from forgehand.subjects import Subject
from tests.simulation.functions import current

CONNECTOR = "main"
MAINTAINER, STRANGER = "maintainer", "stranger"


def account(username):
    return Account(id=username, username=username)


@dataclass
class Thread:
    """An issue or a pull request."""

    subject: Subject
    author: str
    title: str
    body: str
    state: str = "open"
    labels: list = field(default_factory=list)
    assignees: list = field(default_factory=list)
    events: list = field(default_factory=list)
    branch: str | None = None
    draft: bool = False

    @property
    def comments(self):
        return [event.comment for event in self.events if event.comment]


class Threads(dict):
    def __missing__(self, subject):
        raise NotFound(f"There is no {subject}.", 404)


class Site:
    """What is on the forge, and what people do there."""

    def __init__(self, send_webhook):
        self.threads, self.checks, self.written_by = Threads(), {}, {}
        self.heads, self.files = {}, {}
        self._send, self._ids = send_webhook, itertools.count(1)

    def open(self, repository, author, title, body="", kind="issue", **more):
        subject = Subject(CONNECTOR, repository, kind, len(self.threads) + 1)
        thread = self.threads[subject] = Thread(subject, author, title, body, **more)
        self.record(thread, "opened", author)
        return thread

    def comment(self, thread, author, text, path=None, line=None):
        """Comments on one line are one thread, as on Gitea."""
        place = {"path": path, "line": line, "thread": f"{line}:{path}"} if path else {}
        return self.record(thread, "commented", author, text=text, place=place).comment

    def request_review(self, pull, author, username):
        self.record(pull, "review_requested", author, username)

    def assign(self, thread, author, username):
        if username not in thread.assignees:
            thread.assignees.append(username)
            self.record(thread, "assigned", author, username)

    def unassign(self, thread, author, username):
        if username in thread.assignees:
            thread.assignees.remove(username)
            self.record(thread, "unassigned", author, username)

    def label(self, thread, author, label):
        if label not in thread.labels:
            thread.labels.append(label)
            self.record(thread, "labeled", author, label)

    def unlabel(self, thread, author, label):
        thread.labels.remove(label)
        self.record(thread, "unlabeled", author, label)

    def set_state(self, thread, author, state):
        if thread.state != state:
            thread.state = state
            self.record(thread, "reopened" if state == "open" else state, author)

    def ready(self, pull):
        pull.draft = False
        self.record(pull, "ready", MAINTAINER)

    def merge(self, pull, closes=None):
        repository = pull.subject.repository
        self.files[repository, "main"] = self.files.get((repository, "main"), {}) | self.files[repository, pull.branch]
        self.set_state(pull, MAINTAINER, "merged")
        if closes:
            self.set_state(closes, MAINTAINER, "closed")

    def push(self, repository, branch, author, changes):
        files = self.files.get((repository, branch), self.files.get((repository, "main"), {})) | changes
        self.files[repository, branch] = {path: text for path, text in files.items() if text is not None}
        self.heads[repository, branch] = f"commit-{next(self._ids)}"
        if pull := self.pull_from(repository, branch):
            self.record(pull, "pushed", author)

    def report(self, pull, check):
        head = self.head(pull)
        self.checks[head] = [check]
        self._send(Hint("ci.changed", pull.subject, str(next(self._ids)), time.time(), topic=f"commit/{head}"))

    def head(self, pull):
        return self.heads[pull.subject.repository, pull.branch]

    def pull_from(self, repository, branch):
        pulls = (t for t in self.threads.values() if (t.subject.repository, t.branch) == (repository, branch))
        return next((pull for pull in pulls if pull.state == "open"), None)

    def record(self, thread, change, author, target="", text=None, place=None):
        subject, number, at = thread.subject, next(self._ids), int(time.time())
        common = {"subject": subject, "author": account(author), "at": at, "order": order_of(at, number)}
        if text is None:
            event = Event(key=f"{subject.key}/{number}", kind=f"{subject.kind}.{change}", target=target, **common)
        else:
            said = {"id": str(number), "text": text, "url": f"https://forge/{number}"}
            event = Event.of_comment(Comment(**said, **common, **place))
            self.written_by[str(number)] = current()
        thread.events.append(event)
        self._send(Hint(event.kind, subject, str(number), at, author), f"{author} {target or (text or '')[:40]!r}")
        return event


class Adapter:
    """The site as a `Forge`, with one call over the network for each method."""

    text_limit = 65_536

    def __init__(self, world, username):
        self._world, self._site, self._me = world, world.site, username

    def account(self):
        return account(self._me)

    def repository(self, name):
        url = f"https://forge/{name}"
        found = Repository(name=name, url=url, clone_url=f"{url}.git", default_branch="main", private=True)
        return self._read("repository", lambda: found)

    def repositories(self, patterns):
        return self._read("repositories", lambda: sorted({repository for repository, _ in self._site.heads}))

    def branches(self, name):
        heads = self._site.heads.items()
        return self._read("branches", lambda: {branch: head for (repo, branch), head in heads if repo == name})

    def can_write(self, repository, who):
        return self._read("access", lambda: who.username != STRANGER)

    def git_authorization(self, repository, write):
        return "Basic simulated"

    def history(self, subject, since):
        events = self._site.threads[subject].events
        return self._read("history", lambda: [event.model_copy() for event in events if event.at >= int(since)])

    def changed(self, repositories, since):
        threads = self._site.threads.values() if self._world.weather.loses else []
        return self._read("changes", lambda: [t.subject for t in threads if t.events[-1].at >= int(since)])

    def redeliver(self):
        return 0

    def comments(self, subject):
        return self._read("comments", lambda: self._site.threads[subject].comments)

    def comment(self, subject, text):
        return self._write("comment", lambda: self._site.comment(self._site.threads[subject], self._me, text), text)

    def reply(self, to, text):
        thread = self._site.threads[to.subject]
        return self._write("reply", lambda: self._site.comment(thread, self._me, text, to.path, to.line), text)

    def edit_comment(self, subject, comment_id, text):
        if not (comment := next((c for c in self._site.threads[subject].comments if c.id == comment_id), None)):
            raise NotFound("There is no such comment.", 404)

        def edit():
            comment.text, self._site.written_by[comment_id] = text, current()

        self._world.functions.call("edit status", edit, forge=True)

    def attachments(self, subject, comments, body):
        return []

    def issue(self, subject):
        return self._read("issue", lambda: _as_issue(self._site.threads[subject]))

    def issues(self, repository, label=None, own=False, limit=100):
        def fitting():
            threads = (t for t in self._threads(repository, "issue") if not own or t.author == self._me)
            return [_as_issue(thread) for thread in threads if not label or label in thread.labels][:limit]

        return self._read("issues", fitting)

    def open_issue(self, repository, title, body, labels):
        return _as_issue(
            self._write("open issue", lambda: self._site.open(repository, self._me, title, body, labels=list(labels)))
        )

    def assign(self, subject, username):
        self._write("assign", lambda: self._site.assign(self._site.threads[subject], self._me, username))
        return True

    def add_label(self, subject, label):
        self._write("label", lambda: self._site.label(self._site.threads[subject], self._me, label))

    def remove_label(self, subject, label):
        thread = self._site.threads[subject]
        if present := self._read("labels", lambda: label in thread.labels):
            self._write("unlabel", lambda: label in thread.labels and self._site.unlabel(thread, self._me, label))
        return present

    def branch_head(self, repository, branch):
        return self._read("head", lambda: self._site.heads.get((repository, branch)))

    def read_file(self, repository, ref, path):
        text = self._read("file", lambda: self._site.files.get((repository, ref), {}).get(path))
        return text and text.encode()

    def commit_file(self, repository, branch, base, path, text, message):
        start = branch if self.branch_head(repository, branch) else base
        if self.read_file(repository, start, path) != (text and text.encode()) or (text and start != branch):
            self._write("commit", lambda: self._site.push(repository, branch, self._me, {path: text}))

    def file_url(self, repository, branch, path):
        return f"https://forge/{repository}/{branch}/{path}"

    def pull(self, subject):
        return self._read("pull", lambda: self._as_pull(self._site.threads[subject]))

    def pulls(self, repository, open_only, limit=100):
        def fitting():
            return [self._as_pull(t) for t in self._threads(repository, "pull") if not open_only or t.state == "open"]

        return self._read("pulls", fitting)

    def pull_from(self, repository, branch):
        return next((pull for pull in self.pulls(repository, open_only=True) if pull.branch == branch), None)

    def open_pull(self, repository, branch, base, title, body, draft):
        def create():
            if self._site.pull_from(repository, branch):
                raise Conflict("The branch has an open pull request.", 409)
            return self._site.open(repository, self._me, title, body, "pull", branch=branch, draft=draft)

        return self._as_pull(self._write("open pull", create))

    def describe_pull(self, subject, body):
        self._write("describe", lambda: setattr(self._site.threads[subject], "body", body))

    def request_review(self, subject, username):
        self._write("request review", lambda: None)

    def review(self, pull, summary, remarks):
        def post():
            thread = self._site.threads[pull.subject]
            for remark in remarks:
                self._site.comment(thread, self._me, remark.text, remark.path, remark.line)
            self._site.comment(thread, self._me, summary)

        self._write("review", post)

    def may_conflict(self, pull, base_head):
        return False

    def diff(self, subject):
        files = self._site.files[subject.repository, self._site.threads[subject].branch]
        return self._read("diff", lambda: "\n".join(_as_added(path, text) for path, text in files.items()))

    def checks(self, repository, commit):
        return self._read("checks", lambda: self._site.checks.get(commit, []))

    def check_log(self, repository, check):
        return ""

    def alerts(self, repository):
        return []

    def _threads(self, repository, kind):
        threads = reversed(self._site.threads.values())
        return [thread for thread in threads if (thread.subject.repository, thread.subject.kind) == (repository, kind)]

    def _as_pull(self, thread):
        own = {"state": thread.state, "draft": thread.draft, "branch": thread.branch, "head": self._site.head(thread)}
        return Pull(**_common(thread), **own, ref=f"refs/heads/{thread.branch}", fork=False, base="main")

    def _read(self, what, look):
        return self._world.functions.call(f"read {what}", look, forge=True)

    def _write(self, what, change, text=""):
        self._world.referee.effect_begins(what, text)
        return self._world.functions.call(what, change, forge=True)


def _as_added(path, text):
    lines = [f"+{line}" for line in text.splitlines()]
    return "\n".join([f"diff --git a/{path} b/{path}", f"+++ b/{path}", f"@@ -0,0 +1,{len(lines)} @@", *lines])


def _as_issue(thread):
    return Issue(**_common(thread), open=thread.state == "open", assignees=thread.assignees)


def _common(thread):
    subject = thread.subject
    url = f"https://forge/{subject.repository}/{subject.kind}s/{subject.number}"
    texts = {"title": thread.title, "body": thread.body, "labels": thread.labels}
    return {"subject": subject, "url": url, "author": account(thread.author), **texts}
