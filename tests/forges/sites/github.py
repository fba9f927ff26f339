"""The fake GitHub, twice: with Apps by the description of github.com, with machine users by Enterprise Server's."""

from contextlib import contextmanager
from functools import cached_property, partial

from forgehand.forges.github.addresses import api_url
from forgehand.forges.github.app import PERMISSIONS
from forgehand.forges.github.webhooks import EVENTS
from forgehand_cli.children import wait_until
from tests.forges.fakes.github import GitHub
from tests.forges.site import ACTORS, MAINTAINER, STRANGER, Person, Site, unique


class GitHubPerson(Person):
    def call(self, method, path, body=None, **more):
        return self.request(method, f"{api_url(self.url)}/repos/{self.repository}{path}", body, **more)

    @cached_property
    def username(self):
        return self.request("GET", f"{api_url(self.url)}/user")["login"]

    def open_issue(self, title, body):
        return self.subject("issue", self.call("POST", "/issues", {"title": title, "body": body})["number"])

    def comment(self, subject, text):
        self.call("POST", f"/issues/{subject.number}/comments", {"body": text})

    def attach(self, subject, name, content):
        self.comment(subject, f"![{name}]({self.request('POST', f'{self.url}/upload', content=content)['url']})")

    def label(self, subject, name):
        self.call("POST", f"/issues/{subject.number}/labels", {"labels": [name]})

    def unlabel(self, subject, name):
        self.call("DELETE", f"/issues/{subject.number}/labels/{name}")

    def assign(self, subject, *usernames):
        self.call("PATCH", f"/issues/{subject.number}", {"assignees": usernames})

    def close(self, subject):
        self.call("PATCH", f"/issues/{subject.number}", {"state": "closed"})

    def reopen(self, subject):
        self.call("PATCH", f"/issues/{subject.number}", {"state": "open"})

    def request_review(self, subject, username):
        self.call("POST", f"/pulls/{subject.number}/requested_reviewers", {"reviewers": [username]})

    def review(self, subject, summary, remarks=()):
        comments = [{"path": path, "line": line, "body": text} for path, line, text in remarks]
        self.call(
            "POST", f"/pulls/{subject.number}/reviews", {"event": "COMMENT", "body": summary, "comments": comments}
        )

    def ready(self, subject):
        pull = self.call("GET", f"/pulls/{subject.number}")
        if pull["draft"]:
            change = f'markPullRequestReadyForReview(input: {{pullRequestId: "{pull["node_id"]}"}})'
            query = {"query": f"mutation {{ {change} {{ clientMutationId }} }}"}
            self.request("POST", f"{api_url(self.url).removesuffix('/v3')}/graphql", query)
        else:
            self.call("PATCH", f"/pulls/{subject.number}", {"title": pull["title"].removeprefix("WIP: ")})

    def merge(self, subject):
        # GitHub refuses while it works out whether the pull request merges.
        url = f"{api_url(self.url)}/repos/{self.repository}/pulls/{subject.number}/merge"
        wait_until(lambda: self._http.put(url, json={}).is_success, "the merge", 30, every=2)

    def status(self, commit, name, state, description=""):
        state = {"passed": "success", "failed": "failure"}.get(state, state)
        self.call("POST", f"/statuses/{commit}", {"state": state, "context": name, "description": description})


class GitHubSite(Site):
    def __init__(self, name, fake, with_apps):
        self.fake, prefix = fake, name.upper().replace("-", "_")
        self.apps = {actor: fake.add_app(f"acme-{actor}", PERMISSIONS) for actor in ACTORS if with_apps}
        actors, variables = {}, {f"{prefix}_HOOK": unique("secret")}
        for actor in ACTORS:
            secret = {"env": f"{prefix}_{actor}"}
            if app := self.apps.get(actor):
                actors[actor] = {"username": f"acme-{actor}", "app": {"id": app.id, "private_key": secret}}
            else:
                actors[actor] = {"username": actor, "token": secret}
            variables[secret["env"]] = app.pem if app else fake.token(actor)
        settings = {"provider": "github", "url": fake.url, "repositories": ["acme/*"], "actors": actors}
        super().__init__(name, settings | {"webhook_secret": {"env": f"{prefix}_HOOK"}}, variables)

    def new_repository(self, files, default_branch="main"):
        name = unique("acme/app")
        roles = {MAINTAINER: "admin", STRANGER: "read"} | dict.fromkeys([] if self.apps else ACTORS, "write")
        with self.fake.lock:
            self.fake.user(STRANGER)
            self.fake.add_repository(name, roles, files, default_branch)
            for app in self.apps.values():
                app.repositories.add(name)
        return self.person(name, MAINTAINER)

    def send_webhooks(self, repository, url):
        hook = {"events": EVENTS, "config": {"url": url, "secret": self.webhook_secret}}
        if self.apps:
            self.apps["smithy"].hook = hook
        else:
            self.fake.repositories[repository].hooks.append(hook)

    def person(self, repository, username):
        return GitHubPerson(self.name, self.fake.url, repository, self.fake.token(username))

    def run_job(self, repository, commit, name, passed, log):
        self.fake.run_job(self.fake.repositories[repository], commit, name, "success" if passed else "failure", log)


@contextmanager
def running(name, description, with_apps, request, folder):
    with GitHub(folder, description) as fake:
        yield GitHubSite(name, fake, with_apps)


PERSON = GitHubPerson
SITES = {
    "github-app": partial(running, "github-app", "api.github.com", True),
    "github-server": partial(running, "github-server", "ghes-3.17", False),
}
