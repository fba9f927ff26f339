"""Pull requests and their reviews."""

import re

from tests.forges.fakes.git import NO_COMMIT
from tests.forges.fakes.github.code import Code
from tests.forges.fakes.github.core import REPO, found, invalid, now, only, refuse
from tests.forges.fakes.github.issues import Issues, checked
from tests.forges.fakes.server import Answer, route

PULL = REPO + "/pulls/{pull_number}"
_LONGEST_DIFF = 20_000


class Pulls(Issues, Code):
    def pull_json(self, repo, issue):
        pull, of_repo = issue.pull, self.repository_json(repo)
        fields = {name: value for name, value in issue.fields.items() if name != "state_reason"}
        return (
            fields
            | only(pull, "draft", "merged_at", "requested_reviewers")
            | {
                "node_id": f"{repo.name}#{fields['number']}",
                "head": {"ref": pull["branch"], "sha": pull["head"], "repo": pull.get("fork", of_repo)},
                "base": {"ref": pull["base"], "sha": pull["base_head"], "repo": of_repo},
            }
        )

    def tell(self, repo, issue, user, action, **more):
        if not issue.pull:
            return super().tell(repo, issue, user, action, **more)
        about = self.pull_json(repo, issue) | {"merged": bool(issue.pull["merged_at"])}
        return self.announce(repo, more.pop("event", "pull_request"), user, action=action, pull_request=about, **more)

    def pushed(self, repository, user, branch, before, after):
        super().pushed(repository, user, branch, before, after)
        repo = self.repositories[repository.lower()]
        for issue in self._open_from(repo, branch):
            if after == NO_COMMIT:
                self.set_state(repo, issue, user, "closed")
                continue
            issue.pull["head"], issue.fields["updated_at"] = after, now()
            issue.timeline.append({"event": "committed", "sha": after})
            repo.git.set_ref(f"refs/pull/{issue.fields['number']}/head", after)
            self.tell(repo, issue, user, "synchronize", before=before, after=after)

    def _open_from(self, repo, branch):
        pulls = (issue for issue in repo.issues.values() if issue.pull and issue.fields["state"] == "open")
        return [issue for issue in pulls if issue.pull["branch"] == branch]

    def _pull(self, repo, number):
        issue = found(repo.issues.get(int(number)))
        return issue, found(issue.pull)

    def _ends(self, repo, pull):
        return pull["base_head"] if pull["merged_at"] else repo.git.resolve(f"refs/heads/{pull['base']}"), pull["head"]

    @route("GET", REPO + "/pulls")
    def list_pulls(self, call, repo):
        query, owner = call.query, repo.name.partition("/")[0]
        pulls = [
            self.pull_json(repo, issue)
            for issue in repo.issues.values()
            if issue.pull
            and query.get("state", "open") in ("all", issue.fields["state"])
            and query.get("head") in (None, f"{owner}:{issue.pull['branch']}")
        ]
        pulls.sort(key=lambda pull: pull[f"{query.get('sort', 'created')}_at"])
        descending = query.get("direction", "asc" if "sort" in query else "desc") == "desc"
        return self.page(call, pulls[::-1] if descending else pulls)

    @route("POST", REPO + "/pulls")
    def create_pull(self, call, repo):
        body, branches = call.body, repo.git.branches()
        branch, base = body["head"], body["base"]
        if not {branch, base} <= branches.keys():
            raise invalid("head or base is invalid")
        if body.get("draft") and not repo.has_drafts:
            raise invalid("Draft pull requests are not supported in this repository.")
        if self._open_from(repo, branch):
            raise invalid(f"A pull request already exists for {branch}.")
        if not repo.git.commits(branches[base], branches[branch]):
            raise invalid(f"No commits between {base} and {branch}")
        pull = {"branch": branch, "head": branches[branch], "base": base, "base_head": branches[base], "comments": []}
        pull |= {"draft": body.get("draft", False), "merged_at": None, "requested_reviewers": []}
        issue = self.new_issue(repo, call.user, body["title"], body.get("body"), pull)
        repo.git.set_ref(f"refs/pull/{issue.fields['number']}/head", pull["head"])
        self.tell(repo, issue, call.user, "opened")
        return self.pull_json(repo, issue)

    @route("GET", PULL)
    def get_pull(self, call, repo, pull_number):
        issue, pull = self._pull(repo, pull_number)
        if not call.headers["accept"].endswith(".diff"):
            return self.pull_json(repo, issue)
        if (diff := repo.git.diff(*self._ends(repo, pull))).count("\n") > _LONGEST_DIFF:
            raise refuse(406, f"Sorry, the diff exceeded the maximum number of lines ({_LONGEST_DIFF})")
        return diff.encode()

    @route("PATCH", PULL)
    def update_pull(self, call, repo, pull_number):
        self.edit(call, repo, issue := self._pull(repo, pull_number)[0])
        return self.pull_json(repo, issue)

    @route("GET", PULL + "/files")
    def list_files(self, call, repo, pull_number):
        return self.page(call, self.files_json(repo, *self._ends(repo, self._pull(repo, pull_number)[1])))

    @route("POST", "/web/api/graphql")
    def mark_ready(self, call):
        user = self.live_token(call.headers["authorization"].partition(" ")[2]).user
        name, number = re.search(r'markPullRequestReadyForReview.*"(.+)#(\d+)"', call.body["query"]).groups()
        issue, pull = self._pull(repo := self.repositories[name.lower()], number)
        pull["draft"] = False
        self.record(issue, user, "ready_for_review")
        self.tell(repo, issue, user, "ready_for_review")
        return Answer(200, {"data": {}})

    @route("PUT", PULL + "/merge")
    def merge(self, call, repo, pull_number):
        issue, pull = self._pull(repo, pull_number)
        base, head = self._ends(repo, pull)
        commit = issue.fields["state"] == "open" and not pull["draft"] and repo.git.merge(base, head)
        if not commit:
            raise refuse(405, "Pull Request is not mergeable")
        pull.update(merged_at=now(), base_head=base)
        self.record(issue, call.user, "merged")
        self.set_state(repo, issue, call.user, "closed")
        self.move(repo, call.user, pull["base"], commit)
        for number in re.findall(
            r"(?i)\b(?:close[sd]?|fix(?:e[sd])?|resolve[sd]?):? #(\d+)", issue.fields["body"] or ""
        ):
            if pull["base"] == repo.default_branch and int(number) in repo.issues:
                self.set_state(repo, repo.issues[int(number)], call.user, "closed")
        return {"sha": commit, "merged": True}

    @route("POST", PULL + "/requested_reviewers")
    def request_reviewers(self, call, repo, pull_number):
        issue, pull = self._pull(repo, pull_number)
        for login in call.body["reviewers"]:
            if login not in repo.roles:
                raise refuse(422, "Reviews may only be requested from collaborators.")
            if (reviewer := self.user(login)) == issue.fields["user"]:
                raise refuse(422, "Review cannot be requested from pull request author.")
            if reviewer not in pull["requested_reviewers"]:
                pull["requested_reviewers"].append(reviewer)
                self.record(
                    issue, call.user, "review_requested", review_requester=call.user, requested_reviewer=reviewer
                )
                self.tell(repo, issue, call.user, "review_requested", requested_reviewer=reviewer)
        return self.pull_json(repo, issue)

    @route("GET", PULL + "/reviews")
    def list_reviews(self, call, repo, pull_number):
        entries = (entry for entry in self._pull(repo, pull_number)[0].timeline if entry["event"] == "reviewed")
        return self.page(call, [_review_json(entry) for entry in entries])

    @route("POST", PULL + "/reviews")
    def create_review(self, call, repo, pull_number):
        (issue, pull), remarks = self._pull(repo, pull_number), call.body.get("comments", [])
        base, head = self._ends(repo, pull)
        ends = base, call.body.get("commit_id", head)
        if call.body["event"] != "APPROVE" and not (call.body.get("body") or remarks):
            raise refuse(422, "Review body is required")
        for remark in remarks:
            if remark.get("side") == "LEFT" or remark["line"] not in (
                new for _, new in repo.git.shown_lines(*ends, remark["path"])
            ):
                raise refuse(422, "Line could not be resolved")
            remark["diff_hunk"] = repo.git.patch(*ends, remark["path"])
        pull["requested_reviewers"] = [each for each in pull["requested_reviewers"] if each != call.user]
        return Answer(200, self._review(repo, issue, call.user, call.body.get("body"), remarks))

    def _review(self, repo, issue, user, body, remarks):
        for text in (body, *(remark["body"] for remark in remarks)):
            checked(text)
        number, url, issue.fields["updated_at"] = self.next_id("review"), issue.fields["html_url"], now()
        review = {"id": number, "user": user, "body": body or None, "state": "commented", "submitted_at": now()}
        issue.timeline.append(review | {"event": "reviewed", "html_url": f"{url}#pullrequestreview-{number}"})
        review = _review_json(issue.timeline[-1])
        self.tell(repo, issue, user, "submitted", event="pull_request_review", review=review)
        for remark in remarks:
            comment = remark | {"id": self.next_id("line"), "user": user, "created_at": now()}
            comment |= {"pull_request_review_id": number, "html_url": f"{url}#discussion_r{comment['id']}"}
            issue.pull["comments"].append(comment)
            self.tell(repo, issue, user, "created", event="pull_request_review_comment", comment=comment)
        return review

    @route("GET", PULL + "/comments")
    def list_review_comments(self, call, repo, pull_number):
        return self.page(call, self._pull(repo, pull_number)[1]["comments"])

    @route("GET", REPO + "/pulls/comments/{comment_id}")
    def get_review_comment(self, call, repo, comment_id):
        comments = (each for issue in repo.issues.values() if issue.pull for each in issue.pull["comments"])
        return self.rendered(call, found(next((each for each in comments if each["id"] == int(comment_id)), None)))

    @route("POST", PULL + "/comments")
    def reply(self, call, repo, pull_number):
        issue, pull = self._pull(repo, pull_number)
        first = self.get_review_comment(call, repo, call.body["in_reply_to"])
        if "in_reply_to_id" in first:
            raise refuse(422, "Replies to replies are not supported")
        remark = only(first, "path", "line", "diff_hunk") | {"body": call.body["body"], "in_reply_to_id": first["id"]}
        self._review(repo, issue, call.user, None, [remark])
        return pull["comments"][-1]


def _review_json(entry):
    fields = only(entry, "id", "user", "submitted_at", "html_url")
    return fields | {"body": entry["body"] or "", "state": entry["state"].upper()}
