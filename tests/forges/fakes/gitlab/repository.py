"""Branches, files and commits."""

import base64

from tests.forges.fakes.git import NO_COMMIT
from tests.forges.fakes.gitlab.core import PROJECT, Core, existing, may, refuse, required
from tests.forges.fakes.gitlab.state import DEVELOPER, MAINTAINER
from tests.forges.fakes.server import route

REPOSITORY = PROJECT + "/repository"


class Repository(Core):
    def move(self, project, user, branch, commit):
        before = project.git.branches().get(branch, NO_COMMIT)
        project.git.set_ref(f"refs/heads/{branch}", commit)
        self.pushed(project.path, user, branch, before, commit or NO_COMMIT)

    def pushed(self, repository, user, branch, before, after):
        payload = {"ref": f"refs/heads/{branch}", "before": before, "after": after, "user_username": user.username}
        self.notify(self.project(repository), "push", "push", user, payload)

    @route("GET", REPOSITORY + "/branches")
    def list_branches(self, call, project):
        return self.page(call, [self.get_branch(call, project, name) for name in project.git.branches()])

    @route("GET", REPOSITORY + "/branches/{name}")
    def get_branch(self, call, project, name):
        return {"name": name, "commit": {"id": existing(project.git.branches().get(name), "Branch")}}

    @route("POST", REPOSITORY + "/branches")
    def create_branch(self, call, project):
        may(call, project, DEVELOPER)
        name, start = required(call, "branch", "ref")
        if name in project.git.branches():
            refuse(400, "Branch already exists")
        self.move(project, call.user, name, project.git.resolve(start) or refuse(400, "Invalid reference name"))
        return self.get_branch(call, project, name)

    @route("GET", REPOSITORY + "/files/{path}/raw")
    def get_raw_file(self, call, project, path):
        content = project.git.read(existing(project.git.resolve(call.query.get("ref", "HEAD")), "Commit"), path)
        existing(content is not None, "File")
        return content

    @route("GET", REPOSITORY + "/commits/{sha}")
    def get_commit(self, call, project, sha):
        commit = existing(project.git.resolve(sha), "Commit")
        return {"id": commit, "parent_ids": project.git("log", "-1", "--format=%P", commit).split()}

    @route("POST", REPOSITORY + "/commits")
    def create_commit(self, call, project):
        branch, message, actions = required(call, "branch", "commit_message", "actions")
        branches, start = project.git.branches(), call.body.get("start_branch", branch)
        is_protected = branch == project.default_branch and (branches or not project.developers_may_start)
        may(call, project, MAINTAINER if is_protected else DEVELOPER)
        if start != branch and branch in branches:
            refuse(400, f"A branch called '{branch}' already exists. Switch to that branch in order to make changes")
        if branches and start not in branches:
            refuse(400, "You can only create or edit files when you are on a branch")
        parent = branches.get(start)
        files = {action["file_path"]: _content(project, parent, action) for action in actions}
        self.move(project, call.user, branch, commit := project.git.commit(parent, files, message, call.user.username))
        return self.get_commit(call, project, commit)

    @route("GET", REPOSITORY + "/compare")
    def compare(self, call, project):
        start, end = (existing(project.git.resolve(call.query[side]), "Ref") for side in ("from", "to"))
        return {
            "commits": [{"id": commit} for commit in project.git.commits(start, end)],
            "diffs": [{"old_path": old, "new_path": new} for _, old, new in project.git.changes(start, end)],
            "compare_timeout": False,
        }


def _content(project, parent, action):
    is_there = bool(parent and project.git.entry(parent, action["file_path"]))
    if is_there == (action["action"] == "create"):
        refuse(400, "A file with this name already exists" if is_there else "A file with this name doesn't exist")
    if action["action"] == "delete":
        return None
    return base64.b64decode(action["content"]) if action.get("encoding") == "base64" else action["content"]
