"""The fake GitHub, with what an admin can change: hooks, labels, collaborators, installations and Apps."""

import json
import secrets
from urllib.parse import parse_qs

from tests.forges.fakes.github import GitHub
from tests.forges.fakes.github.core import REPO, found, invalid, only, refuse
from tests.forges.fakes.server import Answer, route

_NEEDED_FOR = {
    "check_run": "checks",
    "push": "contents",
    "status": "statuses",
    "issue": "issues",
    "pull": "pull_requests",
}


class GitHubWithSettings(GitHub):
    def __init__(self, folder):
        super().__init__(folder)
        self.archived, self.invitations, self.manifests = set(), {}, {}

    def _administer(self, call, repo):
        found(repo.roles[call.user["login"]] == "admin")

    @route("GET", "/user/repos")
    @route("GET", "/orgs/{org}/repos")
    def list_repositories(self, call, org=None):
        seen = [repo for repo in self.repositories.values() if self.sees(call.token, repo)]
        inside = [repo for repo in seen if not org or repo.name.lower().startswith(f"{org.lower()}/")]
        return self.page(
            call, [self.repository_json(repo) | {"archived": repo.name in self.archived} for repo in inside]
        )

    @route("POST", "/orgs/{org}/repos")
    def create_repository(self, call, org):
        if (name := f"{org}/{call.body['name']}").lower() in self.repositories:
            raise invalid("name already exists on this account")
        repo = self.add_repository(
            name, {call.user["login"]: "admin"}, call.body.get("auto_init") and {"README.md": ""}
        )
        repo.private = call.body.get("private", False)
        return self.repository_json(repo)

    @route("GET", REPO + "/labels")
    def list_repository_labels(self, call, repo):
        return self.page(call, list(repo.labels.values()))

    @route("POST", REPO + "/labels")
    def create_label(self, call, repo):
        if call.body["name"].lower() in repo.labels or call.body["color"].startswith("#"):
            raise invalid("already_exists, or the color is invalid")
        return repo.labels.setdefault(call.body["name"].lower(), {"id": self.next_id("label")} | call.body)

    @route("GET", REPO + "/hooks")
    def list_hooks(self, call, repo):
        self._administer(call, repo)
        return self.page(call, [_shown(hook) for hook in repo.hooks])

    @route("POST", REPO + "/hooks")
    def create_hook(self, call, repo):
        self._administer(call, repo)
        if any(hook["config"]["url"] == call.body["config"]["url"] for hook in repo.hooks):
            raise invalid("Hook already exists on this repository")
        repo.hooks.append({"id": self.next_id("hook")} | call.body)
        return _shown(repo.hooks[-1])

    @route("PATCH", REPO + "/hooks/{hook_id}")
    def edit_hook(self, call, repo, hook_id):
        self._administer(call, repo)
        (hook := found(next((each for each in repo.hooks if str(each["id"]) == hook_id), None))).update(call.body)
        return _shown(hook)

    @route("PUT", REPO + "/collaborators/{username}")
    def invite(self, call, repo, username):
        self._administer(call, repo)
        self.invitations[number := self.next_id("invitation")] = repo, found(self.users.get(username.lower()))
        return Answer(201, {"id": number, "permissions": "write"})

    @route("PATCH", "/user/repository_invitations/{invitation_id}")
    def accept(self, call, invitation_id):
        repo, invited = found(self.invitations.pop(int(invitation_id), None))
        found(invited == call.user)
        repo.roles[invited["login"]] = "write"
        return Answer(204)

    @route("PUT", "/user/installations/{installation_id}/repositories/{repository_id}")
    def add_to_installation(self, call, installation_id, repository_id):
        """The fake's installations have their owner's id, so this reaches each App that the owner has installed."""
        repo = found(next((each for each in self.repositories.values() if str(each.id) == repository_id), None))
        self._administer(call, repo)
        owner = repo.name.partition("/")[0]
        found(str(self.user(owner)["id"]) == installation_id)
        for app in self.apps.values():
            if any(name.startswith(f"{owner}/") for name in app.repositories):
                app.repositories.add(repo.name)
        return Answer(204)

    @route("GET", "/app")
    def get_app(self, call):
        return self._app_json(call.app)

    def _app_json(self, app):
        slug = app.user["login"].removesuffix("[bot]")
        events = app.hook["events"] if app.hook else []
        return {"id": app.id, "slug": slug, "html_url": f"{self.url}/apps/{slug}", "events": events}

    @route("GET", "/app/hook/config")
    @route("PATCH", "/app/hook/config")
    def configure_the_apps_hook(self, call):
        found(call.app.hook)["config"].update(call.body)
        return _shown(call.app.hook)["config"]

    @route("POST", "/web/organizations/{org}/settings/apps/new")
    def confirm_manifest(self, call, org):
        manifest = json.loads(parse_qs(call.content.decode())["manifest"][0])
        needed = {
            _NEEDED_FOR.get(e) or _NEEDED_FOR[e.partition("_")[0].rstrip("s")]
            for e in manifest.get("default_events", [])
        }
        if "url" not in manifest or len(manifest["name"]) > 34 or needed - manifest["default_permissions"].keys():
            raise refuse(422, "Invalid GitHub App configuration")
        self.manifests[code := secrets.token_hex(20)] = manifest
        return Answer(302, None, {"Location": f"{manifest['redirect_url']}?code={code}&state={call.query['state']}"})

    @route("POST", "/app-manifests/{code}/conversions")
    def convert_manifest(self, call, code):
        manifest = found(self.manifests.pop(code, None))
        app = self.add_app(manifest["name"], manifest["default_permissions"])
        if hook := manifest.get("hook_attributes"):
            config = {"url": hook["url"], "content_type": "json", "secret": secrets.token_hex(20)}
            app.hook = {"active": hook.get("active", True), "events": manifest["default_events"], "config": config}
        return self._app_json(app) | {"pem": app.pem}


def _shown(hook):
    return only(hook, "id", "active", "events") | {"config": hook["config"] | {"secret": "********"}}
