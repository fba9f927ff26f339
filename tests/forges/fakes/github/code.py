"""Branches, files and comparisons."""

import base64

from tests.forges.fakes.git import NO_COMMIT
from tests.forges.fakes.github.core import REPO, Core, found, now, refuse
from tests.forges.fakes.server import Answer, route

_STATUSES = {"A": "added", "D": "removed", "R": "renamed"}
_LARGEST_INLINE = 1024 * 1024


class Code(Core):
    def pushed(self, repository, user, branch, before, after):
        repo, ref = self.repositories[repository.lower()], f"refs/heads/{branch}"
        kind = "branch_creation" if before == NO_COMMIT else "branch_deletion" if after == NO_COMMIT else "push"
        entry = {"id": self.next_id("activity"), "ref": ref, "before": before, "after": after, "timestamp": now()}
        repo.activity.insert(0, entry | {"activity_type": kind, "actor": user})
        self.announce(repo, "push", user, ref=ref, before=before, after=after)

    def move(self, repo, user, branch, commit):
        before = repo.git.resolve(f"refs/heads/{branch}") or NO_COMMIT
        repo.git.set_ref(f"refs/heads/{branch}", commit)
        self.pushed(repo.name, user, branch, before, commit)

    def files_json(self, repo, base, head):
        return [
            {
                "filename": new,
                "status": _STATUSES.get(letter, "modified"),
                "patch": repo.git.patch(base, head, old, new).rstrip("\n"),
            }
            | ({"previous_filename": old} if old != new else {})
            for letter, old, new in repo.git.changes(base, head)
        ]

    @route("GET", REPO + "/activity")
    def list_activity(self, call, repo):
        return [each for each in repo.activity if each["ref"] == call.query["ref"]][: int(call.query["per_page"])]

    @route("GET", "/user/repos")
    def list_own_repositories(self, call):
        return self.page(call, self._seen_by(call))

    @route("GET", "/installation/repositories")
    def list_installed_repositories(self, call):
        seen = self._seen_by(call)
        return self.page(call, seen, wrap=lambda part: {"total_count": len(seen), "repositories": part})

    def _seen_by(self, call):
        return [self.repository_json(repo) for repo in self.repositories.values() if self.sees(call.token, repo)]

    @route("GET", REPO + "/branches")
    def list_branches(self, call, repo):
        return self.page(call, [{"name": name, "commit": {"sha": sha}} for name, sha in repo.git.branches().items()])

    @route("GET", REPO + "/git/ref/{ref*}")
    def get_ref(self, call, repo, ref):
        if not (branches := repo.git.branches()):
            raise refuse(409, "Git Repository is empty.")
        return {
            "ref": f"refs/{ref}",
            "object": {"type": "commit", "sha": found(branches.get(ref.removeprefix("heads/")))},
        }

    @route("POST", REPO + "/git/refs")
    def create_ref(self, call, repo):
        ref, commit = call.body["ref"], call.body["sha"]
        if repo.git.resolve(ref):
            raise refuse(422, "Reference already exists")
        if repo.git.resolve(commit) != commit:
            raise refuse(422, "Object does not exist")
        self.move(repo, call.user, ref.removeprefix("refs/heads/"), commit)
        return {"ref": ref, "object": {"type": "commit", "sha": commit}}

    @route("GET", REPO + "/git/blobs/{file_sha}")
    def get_blob(self, call, repo, file_sha):
        return {"sha": file_sha, "encoding": "base64", "content": base64.encodebytes(repo.git.blob(file_sha)).decode()}

    @route("GET", REPO + "/contents/{path*}")
    def get_content(self, call, repo, path):
        kind, sha = found(repo.git.entry(call.query.get("ref", repo.default_branch), path))
        if kind == "tree":
            return [{"type": "file", "name": name} for name in repo.git("ls-tree", "--name-only", sha).splitlines()]
        content, file = repo.git.blob(sha), {"type": "file", "path": path, "sha": sha}
        if len(content) > _LARGEST_INLINE:
            return file | {"encoding": "none", "content": ""}
        return file | {"encoding": "base64", "content": base64.encodebytes(content).decode()}

    @route("PUT", REPO + "/contents/{path*}")
    @route("DELETE", REPO + "/contents/{path*}")
    def change_content(self, call, repo, path):
        body, branches = call.body, repo.git.branches()
        branch = body.get("branch", repo.default_branch)
        parent = found(branches.get(branch)) if branches else None
        present = parent and repo.git.entry(parent, path)
        found(present or call.method == "PUT")
        if present and body.get("sha") != present[1]:
            raise refuse(409, f"{path} does not match") if "sha" in body else refuse(422, '"sha" wasn\'t supplied.')
        content = base64.b64decode(body["content"]) if call.method == "PUT" else None
        commit = repo.git.commit(parent, {path: content}, body["message"], call.user["login"])
        self.move(repo, call.user, branch, commit)
        return Answer(200 if present else 201, {"commit": {"sha": commit}})

    @route("GET", REPO + "/compare/{basehead*}")
    def compare(self, call, repo, basehead):
        base, head = (found(repo.git.resolve(name)) for name in basehead.split("..."))
        return {"ahead_by": len(repo.git.commits(base, head)), "files": self.files_json(repo, base, head)[:300]}
