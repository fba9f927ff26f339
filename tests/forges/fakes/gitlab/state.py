"""What the fake GitLab remembers, and how its API shows it."""

import itertools
import re
import time
from dataclasses import dataclass, field
from datetime import UTC, datetime

from tests.forges.fakes.git import Git

GUEST, REPORTER, DEVELOPER, MAINTAINER, OWNER = 10, 20, 30, 40, 50
DRAFT = re.compile(r"^(draft:|\[draft\]|\(draft\))\s*", re.IGNORECASE)

new_id = itertools.count(1000).__next__


def stamp(at=None):
    return datetime.fromtimestamp(at or time.time(), UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")


@dataclass(eq=False)
class User:
    username: str
    token: str
    bot: bool = False
    expired: bool = False
    id: int = field(default_factory=new_id)

    def json(self):
        return {"id": self.id, "username": self.username, "name": self.username.title(), "state": "active"}


@dataclass(eq=False)
class Group:
    path: str
    parent: "Group | None"
    members: dict = field(default_factory=dict)
    id: int = field(default_factory=new_id)

    def level(self, user):
        return max(self.members.get(user, 0), self.parent.level(user) if self.parent else 0)

    def json(self):
        return {"id": self.id, "kind": "group", "path": self.path.rpartition("/")[2], "full_path": self.path}


@dataclass(eq=False)
class Project:
    path: str
    url: str
    group: Group
    git: Git
    default_branch: str
    visibility: str = "private"
    archived: bool = False
    developers_may_start: bool = False
    """A group's `developer_can_initial_push`."""
    members: dict = field(default_factory=dict)
    labels: dict = field(default_factory=dict)
    hooks: dict = field(default_factory=dict)
    uploads: dict = field(default_factory=dict)
    issues: list = field(default_factory=list)
    merge_requests: list = field(default_factory=list)
    pipelines: list = field(default_factory=list)
    findings: list = field(default_factory=list)
    id: int = field(default_factory=new_id)

    def level(self, user):
        return max(self.members.get(user, 0), self.group.level(user))

    def label(self, name):
        return self.labels.setdefault(name, {"id": new_id(), "name": name, "color": "#6699cc", "description": None})

    def json(self, simple=False):
        shown = {"id": self.id, "path_with_namespace": self.path, "web_url": self.url, "namespace": self.group.json()}
        shown |= {"default_branch": self.default_branch, "http_url_to_repo": f"{self.url}.git"}
        more = {"visibility": self.visibility, "archived": self.archived}
        return shown if simple else shown | more | {"empty_repo": not self.git.branches()}


@dataclass(eq=False)
class Note:
    author: User
    body: str
    discussion: str
    type: str | None = None
    system: bool = False
    internal: bool = False
    position: dict | None = None
    id: int = field(default_factory=new_id)
    created_at: str = field(default_factory=stamp)

    def json(self):
        shown = {name: getattr(self, name) for name in ("id", "type", "body", "system", "internal", "created_at")}
        return shown | {"author": self.author.json()} | ({"position": self.position} if self.position else {})


@dataclass(eq=False)
class Issue:
    project: Project
    iid: int
    author: User
    title: str = ""
    description: str | None = None
    state: str = "opened"
    confidential: bool = False
    labels: list = field(default_factory=list)
    assignees: list = field(default_factory=list)
    reviewers: list = field(default_factory=list)
    notes: list = field(default_factory=list)
    label_events: list = field(default_factory=list)
    state_events: list = field(default_factory=list)
    id: int = field(default_factory=new_id)
    created: float = field(default_factory=time.time)
    updated: float = field(default_factory=time.time)

    collection, kind, noteable_type, sign = "issues", "issue", "Issue", "#"

    def json(self, whole=True):
        return {name: getattr(self, name) for name in ("id", "iid", "title", "description", "state", "labels")} | {
            "project_id": self.project.id,
            "author": self.author.json(),
            "assignees": [user.json() for user in self.assignees],
            "confidential": self.confidential,
            "created_at": stamp(self.created),
            "updated_at": stamp(self.updated),
            "web_url": f"{self.project.url}/-/{self.collection}/{self.iid}",
            "references": {"full": f"{self.project.path}{self.sign}{self.iid}"},
        }

    def hook_attributes(self):
        fields = ("id", "iid", "title", "description", "state", "confidential")
        updated = time.strftime("%Y-%m-%d %H:%M:%S UTC", time.gmtime(self.updated))
        return {name: getattr(self, name) for name in fields} | {"updated_at": updated}

    def hook_view(self):
        """The fields that a webhook reports changes of."""
        return {
            "title": self.title,
            "description": self.description,
            "labels": [{"id": self.project.label(name)["id"], "title": name} for name in self.labels],
            "assignees": [user.json() for user in self.assignees],
        }


@dataclass(eq=False)
class MergeRequest(Issue):
    source_branch: str = ""
    target_branch: str = ""
    remove_source_branch: bool = False
    versions: list = field(default_factory=list)
    """Newest first."""

    collection, kind, noteable_type, sign = "merge_requests", "merge_request", "MergeRequest", "!"

    @property
    def draft(self):
        return bool(DRAFT.match(self.title))

    @property
    def diff_refs(self):
        return {f"{name}_sha": self.versions[0][f"{name}_commit_sha"] for name in ("base", "start", "head")}

    def json(self, whole=True):
        shown = super().json() | {
            "draft": self.draft,
            "reviewers": [user.json() for user in self.reviewers],
            "source_branch": self.source_branch,
            "target_branch": self.target_branch,
            "source_project_id": self.project.id,
            "target_project_id": self.project.id,
            "sha": self.diff_refs["head_sha"],
        }
        return shown | {"diff_refs": self.diff_refs} if whole else shown

    def hook_view(self):
        return super().hook_view() | {"draft": self.draft, "reviewers": [user.json() for user in self.reviewers]}


@dataclass(eq=False)
class Pipeline:
    sha: str
    ref: str
    source: str
    merge_request: MergeRequest | None = None
    jobs: dict = field(default_factory=dict)
    """The latest of each name."""
    id: int = field(default_factory=new_id)
    yaml_errors: str | None = None

    @property
    def status(self):
        if self.yaml_errors:
            return "failed"
        states = {job["status"] for job in self.jobs.values() if not job["allow_failure"]}
        return next((state for state in ("running", "pending", "failed", "canceled") if state in states), "success")

    def json(self):
        return {name: getattr(self, name) for name in ("id", "sha", "ref", "source", "status")}
