"""The fake GitLab. People use it through python-gitlab, a client that owes nothing to the adapter or the fake."""

import base64
import secrets
from contextlib import contextmanager
from functools import cached_property

import gitlab

from forgehand_cli.children import wait_until
from tests.forges.fakes.gitlab import GitLab, state
from tests.forges.site import ACTORS, MAINTAINER, STRANGER, Person, Site, unique

_EVENTS = ["issues", "confidential_issues", "note", "confidential_note", "merge_requests", "pipeline"]


class GitLabPerson(Person):
    @cached_property
    def client(self):
        client = gitlab.Gitlab(self.url, self.token)
        client.auth()
        return client

    @cached_property
    def project(self):
        return self.client.projects.get(self.repository)

    @property
    def username(self):
        return self.client.user.username

    def id_of(self, username):
        return self.client.users.list(username=username)[0].id

    def items(self, subject):
        return self.project.issues if subject.kind == "issue" else self.project.mergerequests

    def get(self, subject):
        return self.items(subject).get(subject.number)

    def edit(self, subject, **fields):
        self.items(subject).update(subject.number, fields)

    def open_issue(self, title, body, **fields):
        return self.subject("issue", self.project.issues.create({"title": title, "description": body} | fields).iid)

    def comment(self, subject, text, **fields):
        return self.get(subject).notes.create({"body": text} | fields)

    def attach(self, subject, name, content):
        self.comment(subject, f"See {self.project.upload(name, filedata=content)['markdown']}.")

    def label(self, subject, name):
        self.edit(subject, add_labels=name)

    def unlabel(self, subject, name):
        self.edit(subject, remove_labels=name)

    def assign(self, subject, *usernames):
        self.edit(subject, assignee_ids=[self.id_of(name) for name in usernames])

    def close(self, subject):
        self.edit(subject, state_event="close")

    def reopen(self, subject):
        self.edit(subject, state_event="reopen")

    def request_review(self, subject, username):
        self.edit(subject, reviewer_ids=[self.id_of(username)])

    def review(self, subject, summary, remarks=()):
        refs = wait_until(lambda: self.get(subject).diff_refs, "the diff", 30, every=0.5)
        for path, line, text in remarks:
            position = refs | {"position_type": "text", "old_path": path, "new_path": path, "new_line": line}
            self.get(subject).discussions.create({"body": text, "position": position})
        if summary:
            self.comment(subject, summary)

    def ready(self, subject):
        self.edit(subject, title=self.get(subject).title.removeprefix("Draft: "))

    def merge(self, subject):
        def is_checked():
            return getattr(self.get(subject), "detailed_merge_status", "") not in ("unchecked", "checking", "preparing")

        wait_until(is_checked, "GitLab to check the merge", 60, every=0.5)
        self.get(subject).merge()

    def status(self, commit, name, state, description=""):
        status = {"state": "success" if state == "passed" else state, "name": name, "description": description}
        self.project.commits.get(commit).statuses.create(status)


class GitLabSite(Site):
    def __init__(self, fake):
        self.fake = fake
        fake.group("contract").members[fake.user(MAINTAINER)] = state.OWNER
        settings = {
            "provider": "gitlab",
            "url": fake.url,
            "repositories": ["contract/*"],
            "webhook_secret": {"env": "GITLAB_HOOK"},
            "actors": {actor: {"username": actor, "token": {"env": f"GITLAB_{actor}"}} for actor in ACTORS},
        }
        tokens = {f"GITLAB_{actor}": fake.user(actor, bot=True).token for actor in ACTORS}
        signing_token = f"whsec_{base64.b64encode(secrets.token_bytes(32)).decode()}"
        super().__init__("gitlab", settings, tokens | {"GITLAB_HOOK": signing_token})

    def new_repository(self, files, default_branch="main"):
        """In a nested group, from above which the maintainer's role is inherited."""
        project = self.fake.add_project(unique("contract/team/app"), files, default_branch)
        project.members = {self.fake.user(actor): state.DEVELOPER for actor in ACTORS}
        project.members[self.fake.user(STRANGER)] = state.REPORTER
        project.developers_may_start = True
        return self.person(project.path, MAINTAINER)

    def send_webhooks(self, repository, url):
        hook = {"url": url, "signing_token": self.webhook_secret} | {f"{event}_events": True for event in _EVENTS}
        self.person(repository, MAINTAINER).project.hooks.create(hook)

    def person(self, repository, username):
        return GitLabPerson(self.name, self.fake.url, repository, self.fake.user(username).token)

    def run_job(self, repository, commit, name, passed, log):
        trace = f"section_start:1:step_script\r\x1b[0K{log}\nsection_end:2:step_script\r\x1b[0K"
        self.fake.run_job(repository, commit, name, "success" if passed else "failed", trace)


@contextmanager
def running(request, folder):
    with GitLab(folder) as fake:
        yield GitLabSite(fake)


PERSON = GitLabPerson
SITES = {"gitlab": running}
