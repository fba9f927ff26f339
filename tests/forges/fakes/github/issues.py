"""Issues, with the comments, labels and timeline that pull requests have too."""

import re
import uuid
from dataclasses import dataclass, field

from tests.forges.fakes.github.core import API, REPO, Core, found, invalid, now, only, refuse
from tests.forges.fakes.server import Answer, route

ISSUE = REPO + "/issues/{issue_number}"
_LONGEST_BODY = 65_536


@dataclass
class Issue:
    fields: dict
    timeline: list = field(default_factory=list)
    pull: dict | None = None

    @property
    def comments(self):
        return [entry for entry in self.timeline if entry["event"] == "commented"]


def checked(body):
    if len(body or "") > _LONGEST_BODY:
        raise invalid(f"body is too long (maximum is {_LONGEST_BODY} characters)")
    return body or None


class Issues(Core):
    def __init__(self, *arguments):
        super().__init__(*arguments)
        self._uploads = {}

    def new_issue(self, repo, user, title, body, pull=None):
        number, at = len(repo.issues) + 1, now()
        fields = {"number": number, "title": title, "body": checked(body), "user": user, "state": "open"}
        fields |= {"html_url": f"{self.url}/{repo.name}/{'pull' if pull else 'issues'}/{number}"}
        repo.issues[number] = Issue(
            fields | {"labels": [], "assignees": [], "created_at": at, "updated_at": at}, pull=pull
        )
        return repo.issues[number]

    def issue_json(self, repo, issue):
        pull = {"pull_request": {"html_url": issue.fields["html_url"]}} if issue.pull else {}
        return issue.fields | pull | {"repository_url": f"{self.url}{API}/repos/{repo.name}"}

    def record(self, issue, user, event, /, **more):
        issue.fields["updated_at"] = now()
        issue.timeline.append({"id": self.next_id("event"), "event": event, "actor": user, "created_at": now()} | more)

    def tell(self, repo, issue, user, action, **more):
        self.announce(repo, "issues", user, action=action, issue=self.issue_json(repo, issue), **more)

    def set_state(self, repo, issue, user, state):
        if state != issue.fields["state"]:
            issue.fields["state"], action = state, "closed" if state == "closed" else "reopened"
            self.record(issue, user, action)
            self.tell(repo, issue, user, action)

    def edit(self, call, repo, issue):
        body, fields = call.body, issue.fields
        changes = {
            name: {"from": fields[name]} for name in ("title", "body") if body.get(name, fields[name]) != fields[name]
        }
        if "title" in changes:
            self.record(issue, call.user, "renamed", rename={"from": fields["title"], "to": body["title"]})
        if changes:
            fields.update(title=body.get("title", fields["title"]), body=checked(body.get("body", fields["body"])))
            self.tell(repo, issue, call.user, "edited", changes=changes)
        fields.update(only(body, "state_reason"))
        self.set_state(repo, issue, call.user, body.get("state", fields["state"]))

    def rendered(self, call, value):
        if "full+json" not in call.headers["accept"]:
            return value
        links = re.findall(rf"{self.url}/user-attachments/assets/([\w-]+)", value["body"] or "")
        signed = (f"{self.url}/storage/user/1/files/{name}?v=1&amp;token={name[::-1]}" for name in links)
        return value | {"body_html": "".join(f'<img src="{link}">' for link in signed)}

    def _assign(self, repo, issue, user, logins):
        """Drops in silence whoever cannot be assigned."""
        wanted = [self.users[login.lower()] for login in dict.fromkeys(logins) if login in repo.roles]
        before, issue.fields["assignees"] = issue.fields["assignees"], wanted
        changes = [("unassigned", each) for each in before if each not in wanted]
        for action, each in changes + [("assigned", each) for each in wanted if each not in before]:
            self.record(issue, user, action, assignee=each)
            self.tell(repo, issue, user, action, assignee=each)

    def _label(self, repo, issue, user, names):
        for name in names:
            if len(name) > 50:
                raise invalid("name is too long (maximum is 50 characters)")
            label = repo.labels.setdefault(name.lower(), {"id": self.next_id("label"), "name": name})
            if label not in issue.fields["labels"]:
                issue.fields["labels"].append(label)
                self.record(issue, user, "labeled", label=only(label, "name"))
                self.tell(repo, issue, user, "labeled", label=label)

    def _changed_since(self, call, since):
        visible = (repo for repo in self.repositories.values() if self.sees(call.token, repo))
        issues = (self.issue_json(repo, issue) for repo in visible for issue in repo.issues.values())
        return [issue for issue in issues if issue["updated_at"] >= since]

    @route("GET", "/issues")
    def list_across_repositories(self, call):
        assert (call.query["filter"], call.query["state"]) == ("all", "all")
        return self.page(call, self._changed_since(call, call.query["since"]))

    @route("GET", "/search/issues")
    def search(self, call):
        terms = dict(term.split(":", 1) for term in call.query["q"].split())
        if "is" not in terms:
            raise refuse(422, "Query must include 'is:issue' or 'is:pull-request'")
        issues = [
            issue
            for issue in self._changed_since(call, terms["updated"].removeprefix(">="))
            if f"/repos/{terms['user']}/" in issue["repository_url"]
            and ("pull_request" in issue) == (terms["is"] == "pr")
        ]
        return self.page(call, issues, wrap=lambda items: {"total_count": len(issues), "items": items})

    @route("GET", REPO + "/issues")
    def list_issues(self, call, repo):
        query, labels = call.query, set(filter(None, call.query.get("labels", "").lower().split(",")))
        issues = [
            issue
            for issue in (self.issue_json(repo, each) for each in reversed(repo.issues.values()))
            if query.get("state", "open") in ("all", issue["state"])
            and query.get("creator") in (None, issue["user"]["login"])
            and labels <= {label["name"].lower() for label in issue["labels"]}
        ]
        return self.page(call, issues)

    @route("POST", REPO + "/issues")
    def create_issue(self, call, repo):
        issue = self.new_issue(repo, call.user, call.body["title"], call.body.get("body"))
        self.tell(repo, issue, call.user, "opened")
        if self.may(call.token, repo, "issues", write=True):
            self._label(repo, issue, call.user, call.body.get("labels", []))
            self._assign(repo, issue, call.user, call.body.get("assignees", []))
        return self.issue_json(repo, issue)

    @route("GET", ISSUE)
    def get_issue(self, call, repo, issue_number):
        return self.rendered(call, self.issue_json(repo, found(repo.issues.get(int(issue_number)))))

    @route("PATCH", ISSUE)
    def update_issue(self, call, repo, issue_number):
        issue = found(repo.issues.get(int(issue_number)))
        self.edit(call, repo, issue)
        if "assignees" in call.body:
            self._assign(repo, issue, call.user, call.body["assignees"])
        return self.issue_json(repo, issue)

    @route("POST", ISSUE + "/assignees")
    def add_assignees(self, call, repo, issue_number):
        issue = found(repo.issues.get(int(issue_number)))
        self._assign(
            repo, issue, call.user, [each["login"] for each in issue.fields["assignees"]] + call.body["assignees"]
        )
        return self.issue_json(repo, issue)

    @route("GET", ISSUE + "/timeline")
    def list_timeline(self, call, repo, issue_number):
        return self.page(call, found(repo.issues.get(int(issue_number))).timeline)

    @route("GET", ISSUE + "/labels")
    def list_labels(self, call, repo, issue_number):
        return self.page(call, found(repo.issues.get(int(issue_number))).fields["labels"])

    @route("POST", ISSUE + "/labels")
    def add_labels(self, call, repo, issue_number):
        self._label(repo, issue := found(repo.issues.get(int(issue_number))), call.user, call.body["labels"])
        return Answer(200, issue.fields["labels"])

    @route("DELETE", ISSUE + "/labels/{name}")
    def remove_label(self, call, repo, issue_number, name):
        issue, label = found(repo.issues.get(int(issue_number))), repo.labels.get(name.lower())
        found(label in issue.fields["labels"])
        issue.fields["labels"].remove(label)
        self.record(issue, call.user, "unlabeled", label=only(label, "name"))
        self.tell(repo, issue, call.user, "unlabeled", label=label)
        return issue.fields["labels"]

    @route("GET", ISSUE + "/comments")
    def list_comments(self, call, repo, issue_number):
        return self.page(call, [_comment_json(each) for each in found(repo.issues.get(int(issue_number))).comments])

    @route("POST", ISSUE + "/comments")
    def create_comment(self, call, repo, issue_number):
        issue, number = found(repo.issues.get(int(issue_number))), self.next_id("comment")
        if not checked(call.body["body"].strip()):
            raise invalid("Body cannot be blank")
        url = f"{issue.fields['html_url']}#issuecomment-{number}"
        self.record(issue, call.user, "commented", id=number, user=call.user, body=call.body["body"], html_url=url)
        comment, about = _comment_json(issue.timeline[-1]), self.issue_json(repo, issue)
        self.announce(repo, "issue_comment", call.user, action="created", issue=about, comment=comment)
        return comment

    @route("GET", REPO + "/issues/comments/{comment_id}")
    @route("PATCH", REPO + "/issues/comments/{comment_id}")
    def get_or_update_comment(self, call, repo, comment_id):
        holders = {each["id"]: (issue, each) for issue in repo.issues.values() for each in issue.comments}
        issue, comment = found(holders.get(int(comment_id)))
        if call.method == "PATCH":
            comment["body"] = checked(call.body["body"])
            about = self.issue_json(repo, issue)
            self.announce(
                repo, "issue_comment", call.user, action="edited", issue=about, comment=_comment_json(comment)
            )
        return self.rendered(call, _comment_json(comment))

    @route("POST", "/web/upload")
    def upload(self, call):
        """Stands for dropping a file on the page, for which there is no API."""
        self._uploads[name := str(uuid.uuid4())] = call.content
        return {"url": f"{self.url}/user-attachments/assets/{name}"}

    @route("GET", "/web/user-attachments/assets/{name}")
    @route("GET", "/web/storage/user/1/files/{name}")
    def download(self, call, name):
        return found(call.query.get("token") == name[::-1] and self._uploads.get(name))


def _comment_json(entry):
    return only(entry, "id", "user", "body", "html_url", "created_at")
