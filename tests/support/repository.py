"""A repository on the tests' Gitea, as people use it."""

import base64
import subprocess
import tempfile
import time
from contextlib import suppress
from pathlib import Path

from forgehand.errors import Problem
from forgehand_cli import children
from forgehand_cli.demo.gitea import ADMIN, EVENTS
from tests.support.agent import Agent

STRANGER = "stranger"


class Repository:
    def __init__(self, stage, name, hook):
        self.stage, self.name, self.hook, self.agent = stage, name, hook, Agent()

    def call(self, method, path, body=None, user=ADMIN, **request):
        return self.stage.gitea.call(method, f"/repos/{self.name}{path}", body, user, **request)

    def issue(self, title="Greet", body="Say hello.", assignee="smithy"):
        made = self.call("POST", "/issues", {"title": title, "body": body, "assignees": [assignee] if assignee else []})
        return Thread(self, made["number"])

    def planned(self, **issue):
        thread = self.issue(**issue)
        thread.reaches("approval")
        return thread

    def delivered(self, **issue):
        """An issue and its pull request, which Smithy has implemented and now watches."""
        thread = self.planned(**issue)
        thread.label("Plan Approved")
        thread.reaches("watch")
        return thread, thread.pull()

    def pulls(self, state="all"):
        return self.call("GET", "/pulls", params={"state": state})

    def files(self, ref):
        tree = self.call("GET", f"/git/trees/{self.head(ref)}", params={"recursive": True})["tree"]
        return {entry["path"] for entry in tree if entry["type"] == "blob"}

    def read(self, path, ref="main"):
        return base64.b64decode(self.call("GET", f"/contents/{path}", params={"ref": ref})["content"]).decode()

    def head(self, branch):
        refs = self.call("GET", "/git/refs/heads")
        return next(ref["object"]["sha"] for ref in refs if ref["ref"] == f"refs/heads/{branch}")

    def commit(self, branch, path, text, new_branch=None):
        change = {"operation": "upload", "path": path, "content": base64.b64encode(text.encode()).decode()}
        commit = {"branch": branch, "new_branch": new_branch, "message": f"Write {path}", "files": [change]}
        return self.call("POST", "/contents", commit)["commit"]["sha"]

    def push(self, branch, files):
        """As `commit`, for more files than the API takes in good time."""
        url = f"{self.stage.gitea.url}/{self.name}.git"
        login = f"http.extraHeader=Authorization: token {self.stage.gitea.token(ADMIN)}"
        with tempfile.TemporaryDirectory() as folder:

            def git(*arguments):
                who = ["-c", f"user.name={ADMIN}", "-c", f"user.email={ADMIN}@example.invalid"]
                subprocess.run(
                    ["git", "-c", login, "-c", "gc.auto=0", *who, *arguments],
                    cwd=folder,
                    env=children.environment(),
                    check=True,
                )

            git("clone", "-q", "--branch", branch, url, ".")
            for path, text in files.items():
                Path(folder, path).parent.mkdir(parents=True, exist_ok=True)
                Path(folder, path).write_text(text)
            git("add", ".")
            git("commit", "-qm", "Add files")
            git("push", "-q")

    def status(self, commit, state, context="tests", description=""):
        self.call("POST", f"/statuses/{commit}", {"state": state, "context": context, "description": description})

    def set_webhook(self, active):
        self.call("PATCH", f"/hooks/{self.hook}", {"active": active, "events": EVENTS})

    def runs(self):
        runs = self.stage.api.get("/runs", params={"repository": self.name}).raise_for_status().json()["runs"]
        return [run for run in runs if run["repository"] == self.name]

    def workers(self):
        """The processes of this repository's live workers."""
        ids = [run["id"] for run in self.runs()]
        return [
            task.process for task in list(self.stage.stack.runner.tasks.values()) if task.worker.startswith(tuple(ids))
        ]

    def until(self, look, seconds=45):
        """What `look` gives, once that is true. Fails at once if a run has failed and `look` has not come true."""
        deadline, count = time.monotonic() + seconds, 0
        while not (found := look()):
            count += 1
            if count % 10 == 9 and (failed := [run for run in self.runs() if run["status"] == "failed"]):
                deadline = min(deadline, time.monotonic() + 1)
                assert time.monotonic() < deadline, f"a run failed: {failed[0]['stage']}"
            assert time.monotonic() < deadline, f"gave up waiting; the runs are {self.runs()}"
            time.sleep(0.1)
        return found


class Thread:
    """An issue or a pull request."""

    def __init__(self, repository, number):
        self.repository, self.number = repository, number

    def call(self, method, path="", body=None, user=ADMIN, **request):
        return self.repository.call(method, f"/issues/{self.number}{path}", body, user, **request)

    def comment(self, text, user=ADMIN):
        return self.call("POST", "/comments", {"body": text}, user)

    def said(self, words="", user="smithy"):
        """The texts of this user's comments that have these words."""
        return [c["body"] for c in self.call("GET", "/comments") if c["user"]["login"] == user and words in c["body"]]

    def hears(self, words, user="smithy", times=1):
        return self.repository.until(lambda: self.said(words, user)[times - 1 :])[0]

    def label(self, name, user=ADMIN):
        if name not in (label["name"] for label in self.repository.call("GET", "/labels")):
            self.repository.call("POST", "/labels", {"name": name, "color": "#888888"})
        self.call("POST", "/labels", {"labels": [name]}, user)

    def labels(self):
        return [label["name"] for label in self.call("GET", "/labels")]

    def assign(self, *usernames):
        self.call("PATCH", body={"assignees": list(usernames)})

    def close(self):
        self.call("PATCH", body={"state": "closed"})

    def run(self, workflow=None):
        runs = (run for run in self.repository.runs() if run["number"] == self.number)
        return next((run for run in runs if workflow in (None, run["workflow"])), None)

    def reaches(self, step=None, status="waiting", workflow=None):
        def look():
            run = self.run(workflow)
            return run if run and run["status"] == status and step in (None, run["step"]) else None

        return self.repository.until(look)

    def timeline(self, workflow=None):
        api, entries, page = self.repository.stage.api, [], {"next": "0"}
        while page["next"]:
            path = f"/runs/{self.run(workflow)['id']}/timeline"
            page = api.get(path, params={"next": page["next"]}).raise_for_status().json()
            entries += page["entries"]
        return entries

    def settles_after(self, event, times=1):
        """Waits until the run has received an event of this name, has looked at it, and waits again."""

        def look():
            names = [entry["name"] for entry in self.timeline()]
            if names.count(event) < times:
                return False
            last = len(names) - names[::-1].index(event)
            return "step.entered" in names[last:] and self.run()["status"] == "waiting"

        self.repository.until(look)

    def pull(self):
        return Pull(self.repository, int(self.run()["pull_url"].rpartition("/")[2]))


class Pull(Thread):
    def get(self):
        return self.repository.call("GET", f"/pulls/{self.number}")

    @property
    def branch(self):
        return self.get()["head"]["label"]

    @property
    def head(self):
        return self.repository.head(self.branch)

    def review(self, body="", comments=(), event="COMMENT", user=ADMIN):
        """Each comment is a path, a line and a text."""
        remarks = [{"path": path, "new_position": line, "body": text} for path, line, text in comments]
        review = {"event": event, "body": body, "comments": remarks}
        return self.repository.call("POST", f"/pulls/{self.number}/reviews", review, user)

    def inline_comments(self, user="smithy"):
        reviews = self.repository.call("GET", f"/pulls/{self.number}/reviews")
        paths = (f"/pulls/{self.number}/reviews/{review['id']}/comments" for review in reviews)
        return [c for path in paths for c in self.repository.call("GET", path) if c["user"]["login"] == user]

    def ready(self):
        self.call("PATCH", body={"title": self.get()["title"].removeprefix("WIP: ")})

    def merge(self):
        def merged():
            # Gitea refuses while it checks whether the pull request merges.
            with suppress(Problem):
                self.repository.call("POST", f"/pulls/{self.number}/merge", {"Do": "merge"})
            return self.get()["merged"]

        self.repository.until(merged)
