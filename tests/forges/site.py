"""What the contract needs of a forge beside its adapter: a place to run, and a person who uses it.

Each module of `sites/` has a `Person` class named `PERSON`, and `SITES`: by name, a function of pytest's `request`
and a folder, which gives a context manager for a `Site`.
"""

import base64
import tempfile
import uuid
from contextlib import ExitStack, contextmanager
from functools import cache, cached_property
from importlib import import_module
from pathlib import Path

import httpx

from forgehand.config.connectors import Connector
from forgehand.forges.providers import connect
from forgehand.subjects import Subject
from tests.forges.fakes.git import run_git

MAINTAINER, STRANGER = "maintainer", "stranger"
ACTORS = ["smithy", "architect", "coordinator"]


@cache
def site_modules():
    names = sorted(path.stem for path in Path(__file__).with_name("sites").glob("*.py"))
    return {name: import_module(f"tests.forges.sites.{name}") for name in names}


def site_starters():
    return {name: start for module in site_modules().values() for name, start in module.SITES.items()}


@contextmanager
def running_sites(request, folders):
    """Gives a function that gives a site by name, and starts it the first time."""
    with ExitStack() as running:
        yield cache(lambda name: running.enter_context(site_starters()[name](request, folders.mktemp(name))))


def unique(prefix):
    return f"{prefix}-{uuid.uuid4().hex[:8]}"


def watched(site):
    """For a fixture to yield from: the test fails if the fake met a fault."""
    yield site
    if site.fake:
        faults, site.fake.faults = site.fake.faults, []
        assert not faults, "\n".join(faults)


class Site:
    fake = None
    """The `FakeForge`, unless the forge is real."""

    def __init__(self, name, settings, variables):
        """`settings` is the connector as in forgehand.yml. Variables are named apart, as sites share a stack."""
        self.name, self.settings, self.variables = name, settings, variables
        self.connector = Connector.model_validate(settings)

    def forge(self, actor="smithy", credential=None):
        def read(secret):
            return credential or self.variables[secret.env]

        return connect(self.name, self.connector, self.connector.actors[actor], read)

    def username(self, actor):
        return self.connector.actors[actor].username

    @property
    def webhook_secret(self):
        return self.variables[self.connector.webhook_secret.env]

    def new_repository(self, files, default_branch="main"):
        """A private repository that the actors write to and STRANGER reads. Gives the `Person` of MAINTAINER."""
        raise NotImplementedError

    def send_webhooks(self, repository, url):
        raise NotImplementedError

    def person(self, repository, username):
        raise NotImplementedError

    def run_job(self, repository, commit, name, passed, log):
        """Finishes a job of the forge's own CI. Only fakes have this."""
        raise NotImplementedError


class Person:
    """Uses one repository through the forge's public API and git, and shares no code with the adapters."""

    def __init__(self, connector, url, repository, token):
        self.connector, self.url, self.repository, self.token = connector, url, repository, token
        self._http = httpx.Client(headers={"Authorization": f"Bearer {token}"}, timeout=60)

    def request(self, method, url, body=None, **more):
        response = self._http.request(method, url, json=body, **more)
        assert response.is_success, f"{method} {url}: {response.status_code} {response.text[:2000]}"
        return response.json() if response.content else None

    def subject(self, kind, number):
        return Subject(self.connector, self.repository, kind, number)

    def push(self, branch, files, start=None):
        """Commits the files on the branch, or on a new one from `start`, and gives the commit."""
        self.git("fetch", self._remote, start or branch)
        self.git("checkout", "--force", "--detach", "FETCH_HEAD")
        for path, text in files.items():
            (file := Path(self._clone.name, path)).parent.mkdir(parents=True, exist_ok=True)
            file.write_text(text)
        self.git("add", "--all")
        self.git("commit", "--message", f"Write {', '.join(files)}")
        self.git("push", self._remote, f"HEAD:refs/heads/{branch}")
        return self.git("rev-parse", "HEAD").strip()

    def files(self, branch):
        self.git("fetch", self._remote, branch)
        return set(self.git("ls-tree", "-r", "--name-only", "FETCH_HEAD").splitlines())

    def git(self, *arguments, authorization=None):
        own = "Basic " + base64.b64encode(f"{self.username}:{self.token}".encode()).decode()
        header = f"Authorization: {authorization or own}"
        config = {"GIT_CONFIG_COUNT": "1", "GIT_CONFIG_KEY_0": "http.extraHeader", "GIT_CONFIG_VALUE_0": header}
        return run_git(self._clone.name, *arguments, author=self.username, **config).stdout.decode()

    @property
    def _remote(self):
        return f"{self.url}/{self.repository}.git"

    @cached_property
    def _clone(self):
        folder = tempfile.TemporaryDirectory()
        run_git(folder.name, "init", "--template=")
        return folder

    # The rest differs between forges. Issues and pull requests are given and returned as `Subject`.

    @property
    def username(self):
        raise NotImplementedError

    def open_issue(self, title, body):
        raise NotImplementedError

    def comment(self, subject, text):
        raise NotImplementedError

    def attach(self, subject, name, content):
        """Comments with a file."""
        raise NotImplementedError

    def label(self, subject, name):
        """Creates the label if need be."""
        raise NotImplementedError

    def unlabel(self, subject, name):
        raise NotImplementedError

    def assign(self, subject, *usernames):
        """Replaces the assignees."""
        raise NotImplementedError

    def close(self, subject):
        raise NotImplementedError

    def reopen(self, subject):
        raise NotImplementedError

    def request_review(self, subject, username):
        raise NotImplementedError

    def review(self, subject, summary, remarks=()):
        """Each remark is a path, the number of an added line and a text."""
        raise NotImplementedError

    def ready(self, subject):
        raise NotImplementedError

    def merge(self, subject):
        raise NotImplementedError

    def status(self, commit, name, state, description=""):
        """The state is pending, passed or failed."""
        raise NotImplementedError
