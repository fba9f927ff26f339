"""What only merge requests have: branches, diffs, positions in them, and the merge."""

import re
import time

from tests.forges.fakes.git import NO_COMMIT
from tests.forges.fakes.gitlab.core import PROJECT, may, refuse, required
from tests.forges.fakes.gitlab.issues import Issues, item
from tests.forges.fakes.gitlab.repository import REPOSITORY, Repository
from tests.forges.fakes.gitlab.state import DEVELOPER, MAINTAINER, MergeRequest, new_id
from tests.forges.fakes.server import Refusal, route

MERGE_REQUEST = PROJECT + "/merge_requests/{iid}"
_CLOSING = re.compile(
    r"\b(?:clos(?:e[sd]?|ing)|fix(?:e[sd]|ing)?|resolv(?:e[sd]?|ing)|implement(?:s|ed|ing)?):? +#(\d+)", re.I
)


class MergeRequests(Issues, Repository):
    @route("POST", PROJECT + "/merge_requests")
    def create_merge_request(self, call, project):
        """A branch with no commits of its own may have one; it only cannot be merged."""
        may(call, project, DEVELOPER)
        source, target, _ = required(call, "source_branch", "target_branch", "title")
        if not {source, target} <= project.git.branches().keys() or source == target:
            refuse(400, {"source_branch": ["does not exist, or is the target"]})
        for other in _open(project, source):
            if other.target_branch == target:
                refuse(409, [f"Another open merge request already exists for this source branch: !{other.iid}"])
        new = MergeRequest(
            project, len(project.merge_requests) + 1, call.user, source_branch=source, target_branch=target
        )
        new.remove_source_branch = call.body.get("remove_source_branch", False)
        _add_version(new)
        return self.create(call, new, project.merge_requests).json() | {"diff_refs": None}

    def pushed(self, repository, user, branch, before, after):
        super().pushed(repository, user, branch, before, after)
        project = self.project(repository)
        for found in _open(project, branch):
            if after == NO_COMMIT:
                self.update(found, user, {"state_event": "close"})
                continue
            _add_version(found)
            count = len(project.git.commits(before, after))
            self.system_note(found, user, f"added {count} commit{'s' * (count != 1)}\n\n<ul><li>{after[:8]}</li></ul>")
            found.updated = time.time()
            self.announce(found, user, "update", oldrev=before)

    @route("GET", MERGE_REQUEST + "/versions")
    def list_versions(self, call, project, iid):
        return self.page(call, item(project, "merge_requests", iid).versions)

    @route("GET", MERGE_REQUEST + "/raw_diffs")
    def get_raw_diffs(self, call, project, iid):
        refs = item(project, "merge_requests", iid).diff_refs
        return project.git.diff(refs["base_sha"], refs["head_sha"]).encode()

    @route("GET", REPOSITORY + "/commits/{sha}/merge_requests")
    def list_by_commit(self, call, project, sha):
        commit = self.get_commit(call, project, sha)["id"]
        having = [each for each in project.merge_requests if commit in (v["head_commit_sha"] for v in each.versions)]
        return self.page(call, [each.json(whole=False) for each in having])

    def check_position(self, found, position):
        """An added line has only a new number, a removed one only an old one, and any other both."""
        needed = ("base_sha", "start_sha", "head_sha", "position_type", "old_path", "new_path")
        if missing := [name for name in needed if name not in position]:
            raise Refusal(400, {"error": ", ".join(f"position[{name}] is missing" for name in missing)})
        git, commits = found.project.git, (position["base_sha"], position["head_sha"])
        paths = (position["old_path"], position["new_path"])
        is_changed = paths in [change[1:] for change in git.changes(*commits)]
        if not is_changed or (position.get("old_line"), position.get("new_line")) not in git.shown_lines(
            *commits, *paths
        ):
            refuse(400, '400 Bad request - Note {:line_code=>["can\'t be blank", "must be a valid line code"]}')

    @route("PUT", MERGE_REQUEST + "/merge")
    def merge(self, call, project, iid):
        found = item(project, "merge_requests", iid)
        if project.level(call.user) < (MAINTAINER if found.target_branch == project.default_branch else DEVELOPER):
            refuse(401, "401 Unauthorized")
        target, head = project.git.branches()[found.target_branch], found.diff_refs["head_sha"]
        can_merge = found.state == "opened" and not found.draft and project.git.commits(target, head)
        commit = (can_merge and project.git.merge(target, head, call.user.username)) or refuse(
            405, "405 Method Not Allowed"
        )
        self.set_state(found, call.user, "merged")
        self.move(project, call.user, found.target_branch, commit)
        self.announce(found, call.user, "merge")
        for number in (
            _CLOSING.findall(found.description or "") if found.target_branch == project.default_branch else []
        ):
            for issue in project.issues[int(number) - 1 : int(number)]:
                self.update(issue, call.user, {"state_event": "close"})
        if found.remove_source_branch:
            self.move(project, call.user, found.source_branch, None)
        return found.json()


def _open(project, branch):
    return [each for each in project.merge_requests if each.state == "opened" and each.source_branch == branch]


def _add_version(found):
    git = found.project.git
    start, head = (git.branches()[branch] for branch in (found.target_branch, found.source_branch))
    commits = {"base_commit_sha": git.merge_base(start, head), "start_commit_sha": start, "head_commit_sha": head}
    found.versions.insert(0, {"id": new_id()} | commits)
    git.set_ref(f"refs/merge-requests/{found.iid}/head", head)
