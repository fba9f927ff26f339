"""`init` and `setup-repo`, from no settings at all to a signed webhook and an actor who can push."""

import html
import json
import re
import shlex
import webbrowser

import httpx
import pytest
from moto import mock_aws
from typer.testing import CliRunner

from forgehand.config.settings import Settings
from forgehand.errors import Problem
from forgehand.receiving.webhook import webhook_format
from forgehand.storage.secrets import bundle_id, connector_bundle
from forgehand_cli import secrets
from forgehand_cli.account import Account
from forgehand_cli.children import wait_until
from forgehand_cli.connecting.admin import TOKEN_VARIABLE, Access
from forgehand_cli.main import cli
from tests.forges.fakes.github_settings import GitHubWithSettings
from tests.forges.fakes.gitlab import GitLab, state
from tests.forges.fakes.server import FakeServer, route
from tests.forges.site import MAINTAINER, Site, site_modules, unique

FILES = {"README.md": "# App\n"}


class Receiver(FakeServer):
    @route("POST", "/webhooks/main")
    def hook(self, call):
        return {}


class OnGitea:
    provider = "gitea"

    def __init__(self, gitea):
        self.gitea, self.url, self.owner, self.token = gitea, gitea.url, unique("org"), gitea.token

    def add(self, name, files=FILES, archived=False):
        self.gitea.create_repository(name, files, [])
        self.gitea.call("PATCH", f"/repos/{name}", {"private": True, "archived": archived})

    def turn_off_webhook(self, name):
        [hook] = self.gitea.call("GET", f"/repos/{name}/hooks")
        self.gitea.call("PATCH", f"/repos/{name}/hooks/{hook['id']}", {"active": False})


class OnGitLab:
    provider, owner = "gitlab", "acme/platform"

    def __init__(self, fake):
        self.fake, self.url = fake, fake.url
        fake.group("acme").members[fake.user(MAINTAINER)] = state.OWNER

    def token(self, username):
        return self.fake.user(username).token

    def add(self, name, files=FILES, archived=False):
        project = self.fake.add_project(name, files)
        project.archived, project.members[self.fake.user("architect")] = archived, state.GUEST

    def turn_off_webhook(self, name):
        [hook] = self.fake.project(name).hooks.values()
        hook["alert_status"] = "disabled"


class OnGitHub:
    provider, owner = "github", "acme"

    def __init__(self, fake):
        self.fake, self.url, self.token = fake, fake.url, fake.token
        fake.user(self.owner, "Organization")

    def add(self, name, files=FILES, archived=False):
        self.fake.add_repository(name, {MAINTAINER: "admin"}, files)
        self.fake.archived.update([name] if archived else [])

    def turn_off_webhook(self, name):
        [hook] = self.fake.repositories[name].hooks
        hook["active"] = False


@pytest.fixture
def host(request, tmp_path_factory):
    if request.param == "gitea":
        yield OnGitea(request.getfixturevalue("gitea"))
        return
    fake, on = {"gitlab": (GitLab, OnGitLab), "github": (GitHubWithSettings, OnGitHub)}[request.param]
    with fake(tmp_path_factory.mktemp("forge")) as running:
        yield on(running)
        assert not running.faults, running.faults[0]


@pytest.fixture
def receiver():
    with Receiver() as running:
        yield running


class Shell:
    def __init__(self, folder):
        self.folder, self.variables = folder, {}

    def __call__(self, line, typed=None, fails=None):
        result = CliRunner().invoke(cli, shlex.split(line), typed, self.variables)
        if result.exception and not (fails and isinstance(result.exception, Problem)):
            raise AssertionError(result.output) from result.exception
        said = f"{result.output}{result.exception or ''}"
        assert not fails or (result.exception and fails in said), said
        return said

    def source(self):
        words = shlex.split((self.folder / "forgehand.env").read_text(), comments=True)
        self.variables |= dict(word.split("=", 1) for word in words if word != "export")

    def site(self):
        return Site(
            "main", Settings.load(self.folder / "forgehand.yml").connectors["main"].model_dump(), self.variables
        )


@pytest.fixture
def shell(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return Shell(tmp_path)


@pytest.fixture
def started(host, shell):
    answers = [
        host.provider,
        host.url,
        f"{host.owner}/*",
        "",
        "smithy, architect",
        *["n"] * (host.provider == "github"),
    ]
    shell("init", "\n".join([*answers, "", "", ""]))
    shell.source()
    shell.variables |= {f"FORGEHAND_{actor.upper()}_TOKEN": host.token(actor) for actor in ("smithy", "architect")}
    shell.variables[TOKEN_VARIABLE] = host.token(MAINTAINER)


def hears_of_an_issue(host, shell, receiver, name):
    person = site_modules()[host.provider].PERSON("main", host.url, name, host.token(MAINTAINER))
    person.open_issue(title := unique("Greet"), "")
    [call] = wait_until(lambda: [call for call in receiver.calls if title.encode() in call.content], "the webhook", 10)
    return webhook_format(host.provider).is_authentic(call.headers, call.content, shell.site().webhook_secret)


@pytest.mark.parametrize("host", ["gitea", "gitlab", "github"], indirect=True)
def test_an_organisation_is_connected_once_however_often_it_is_asked_for(host, shell, started, receiver):
    api, web, guide = (f"{host.owner}/{name}" for name in ("api", "web", "guide"))
    host.add(api)
    host.add(web, {".smithy/config.yml": "context:\n  repository: guide\n"})
    host.add(guide)
    host.add(f"{host.owner}/old", archived=True)
    setup = f"setup-repo {host.owner} --context --url {receiver.url}"

    planned = shell(f"{setup} --dry-run")
    assert planned == shell(f"{setup} --dry-run")
    assert [line for line in planned.splitlines() if line.startswith(host.owner)] == [api, web, f"{api}-context", guide]
    for change in ["give architect write access", "create the label Plan Approved", "create the label smithy"]:
        assert planned.count(f"would {change}\n") == 3
    assert shell(setup) == planned.replace("would", "done:").rpartition("This was a dry run")[0]
    assert {line for line in shell(setup).splitlines() if line.startswith(" ")} == {"  nothing to do"}

    for name in (api, f"{api}-context"):
        forge = shell.site().forge("architect")
        forge.commit_file(name, "work", forge.repository(name).default_branch, "a.txt", "a\n", "Write")
        assert forge.repository(name).private and hears_of_an_issue(host, shell, receiver, name)

    host.turn_off_webhook(api)
    one = f"setup-repo {host.url}/{api.upper()}.git --url {receiver.url}/webhooks/main/"
    assert shell(one) == f"{api}\n  done: repair the webhook, which is turned off\n"
    shell.variables["FORGEHAND_WEBHOOK_SECRET"] = "another"
    assert not hears_of_an_issue(host, shell, receiver, api)
    shell(f"{one} --new-secret")
    assert hears_of_an_issue(host, shell, receiver, api)


@pytest.mark.parametrize("host", ["gitlab"], indirect=True)
def test_what_stands_in_the_way_is_named_and_holds_up_nothing_else(host, shell, started, receiver):
    api, web, setup = f"{host.owner}/api", f"{host.owner}/deep/web", f"setup-repo --url {receiver.url}"
    host.add(api, {".smithy/config.yml": "context: {repository: elsewhere/guide}"})
    host.add(web)
    host.add("acme/unserved")
    shell(f"{setup} acme/unserved", fails="no repository that the connector main serves")
    shell(f"{setup} acme/../x", fails="is not a name")
    shell(f"{setup} --connector other", fails="Choose from: main")
    shell("setup-repo --url http://example.invalid", fails="must begin with https://")

    shell.variables["FORGEHAND_WEBHOOK_SECRET"], host.fake.signs_webhooks = f"whsec_{'A' * 43}=", False
    shell(f"{setup} {api}", fails="signs webhooks only from 19.0")
    assert not host.fake.project(api).hooks
    host.fake.signs_webhooks = True
    said = shell(f"{setup} --context", fails="elsewhere/guide is not served")
    assert f"Not connected: {api}." in said and host.fake.project(f"{web}-context")
    assert hears_of_an_issue(host, shell, receiver, web) and not host.fake.project("acme/unserved").hooks

    for token, message in [("", "Set FORGEHAND"), ("stale", "refuses FORGEHAND"), (host.token("smithy"), "Maintainer")]:
        shell.variables[TOKEN_VARIABLE] = token
        shell(setup, fails=message)


def confirm_in_a_browser(page):
    with httpx.Client(trust_env=False, follow_redirects=True) as browser:
        assert browser.get(page.partition("?")[0], params={"code": "forged", "state": "wrong"}).status_code == 404
        form, manifest = map(html.unescape, re.findall(r'(?:action|value)="([^"]*)"', browser.get(page).text))
        assert "is registered" in browser.post(form, data={"manifest": manifest}).text


@pytest.mark.parametrize("host", ["github"], indirect=True)
def test_apps_are_registered_from_manifests_and_then_connected(host, shell, receiver, monkeypatch):
    monkeypatch.setattr(webbrowser, "open", confirm_in_a_browser)
    said = shell("init", f"\n{host.url}\nacme\n\nsmithy architect\n\n\n")
    assert f"{host.url}/apps/acme-architect/installations/new" in said and "PRIVATE KEY" not in said
    smithy, architect = host.fake.apps.values()
    assert smithy.hook and not architect.hook and "workflows" not in smithy.permissions
    shell.source()
    shell.variables[TOKEN_VARIABLE] = host.token(MAINTAINER)
    host.add("acme/api")
    host.add("acme/web")

    shell(f"setup-repo --url {receiver.url}", fails="acme-smithy/installations/new")
    for app in (smithy, architect):
        app.repositories.add("acme/api")
    assert shell(f"setup-repo --url {receiver.url}").count("send webhooks") == 1
    shell.site().forge("architect").commit_file("acme/web", "work", "main", "a.txt", "a\n", "Write")
    assert hears_of_an_issue(host, shell, receiver, "acme/web") and not host.fake.repositories["acme/web"].hooks

    smithy.hook["events"].remove("status")
    shell(f"setup-repo acme/web --url {receiver.url}", fails="subscribe to: status")


def test_forgejo_is_asked_for_runs_in_place_of_statuses(shell):
    shell("init --provider forgejo --url git.example.invalid --repository acme --actor smithy --model bedrock")
    events = Access("main", shell.site().connector, "", str).admin().events
    assert "action_run_failure" in events and "pull_request_sync" in events and "status" not in events


def test_init_asks_again_keeps_secrets_out_of_git_and_overwrites_nothing(shell, tmp_path):
    (tmp_path / ".gitignore").write_text("build")
    said = shell("init --actor smithy=@robot", "gitlub\nGitLab\n\nacme, https://gitlab.com/b/c/d\nanthropic\n")
    assert "Did you mean gitlab?" in said and "Fill in FORGEHAND_SMITHY_TOKEN, FORGEHAND_MODEL_KEY" in said
    shell.source()
    connector = shell.site().connector
    assert (connector.url, connector.repositories) == ("https://gitlab.com", ["acme/*", "b/c/d"])
    assert connector.actors["smithy"].username == "robot"
    [secret] = shell.variables.values()
    assert secret.startswith("whsec_") and secret not in said + (tmp_path / "forgehand.yml").read_text()
    assert (tmp_path / "forgehand.env").stat().st_mode & 0o077 == 0
    assert (tmp_path / ".gitignore").read_text() == "build\nforgehand.env\n"

    shell("init", fails="exists already")
    options = "--repository acme --actor smithy --model bedrock"
    shell(f"init --config other.yml --provider gitea --url git.example.invalid {options}")
    shell.source()
    assert list(shell.variables.values()) == [secret]
    shell(f"init --config third.yml --provider gitea --url https://a:b@x.invalid {options}", fails="the address alone")
    assert not (tmp_path / "third.yml").exists()


@pytest.mark.parametrize("host", ["gitlab"], indirect=True)
def test_webhooks_go_to_the_stack_in_this_folder_if_the_forge_can_reach_it(host, shell, started, receiver, tmp_path):
    host.add(f"{host.owner}/api")
    (tmp_path / ".forgehand").mkdir()
    (tmp_path / ".forgehand/instance.json").write_text(json.dumps({"url": receiver.url, "token": "t"}))
    assert f"send webhooks to {receiver.url}/webhooks/main\n" in shell("setup-repo --dry-run")
    shell("init --config far.yml --provider gitlab --url far.invalid --repository a --actor smithy --model bedrock")
    shell("setup-repo --config far.yml", fails="cannot reach the stack on this machine")


@pytest.mark.parametrize("host", ["gitlab"], indirect=True)
def test_the_address_and_the_secret_come_from_the_deployed_stack(host, shell, started):
    host.add(api := f"{host.owner}/api")
    host.fake.webhooks_arrive = False
    settings, address = Settings.load(shell.folder / "forgehand.yml"), "https://gateway.invalid/webhooks"
    bundles = secrets.bundles_from(settings, shell.variables)
    secret = shell.variables.pop("FORGEHAND_WEBHOOK_SECRET")
    with mock_aws():
        shell("setup-repo", fails="Run `forgehand deploy`")
        account, name = Account(settings.name), bundle_id(settings.name, connector_bundle("main"))
        template = {
            "Resources": {"Queue": {"Type": "AWS::SQS::Queue"}},
            "Outputs": {"Webhooks": {"Value": address}},
        }
        account.client("cloudformation").create_stack(StackName=settings.name, TemplateBody=json.dumps(template))
        shell("setup-repo", fails="run `forgehand secrets push`")
        account.client("secretsmanager").create_secret(Name=name)
        secrets.push(account.client("secretsmanager"), bundles)
        assert secret not in shell("setup-repo")
    [hook] = host.fake.project(api).hooks.values()
    assert (hook["url"], hook["token"]) == (f"{address}/main", secret)
