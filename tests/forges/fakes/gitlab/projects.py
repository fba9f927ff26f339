"""Users, groups, projects, and what a Maintainer sets up in them."""

import re
import secrets
from email.parser import BytesParser

from tests.forges.fakes.gitlab.core import API, PROJECT, Core, existing, flag, may, named, refuse, required
from tests.forges.fakes.gitlab.state import DEVELOPER, MAINTAINER, OWNER, REPORTER, new_id
from tests.forges.fakes.server import Answer, Refusal, route

_SWITCHES = ["issues", "confidential_issues", "note", "confidential_note", "merge_requests", "pipeline", "job"]


class Projects(Core):
    @route("GET", API + "/user")
    def get_own_user(self, call):
        return self.get_user(call, call.user.id)

    @route("GET", API + "/users/{number}")
    def get_user(self, call, number):
        user = existing(self.user_by_id(number), "User")
        return user.json() | {"bot": user.bot}

    @route("GET", API + "/users")
    def list_users(self, call):
        wanted = call.query["username"].lower()
        return [user.json() for user in self.users.values() if user.username.lower() == wanted]

    @route("GET", API + "/users/{name}/projects")
    def list_personal_projects(self, call, name):
        existing(self.users.get(name), "User")
        return []

    @route("GET", API + "/namespaces/{name}")
    @route("GET", API + "/groups/{name}")
    def get_group(self, call, name):
        return existing(named(self.groups, name), "Group").json()

    @route("GET", API + "/groups/{name}/projects")
    def list_group_projects(self, call, name):
        group, deep = existing(named(self.groups, name), "Group"), flag(call, "include_subgroups")
        inside = [p for p in self.projects if p.group is group or (deep and p.path.startswith(f"{group.path}/"))]
        return self._listed(call, inside)

    @route("GET", API + "/projects")
    def list_projects(self, call):
        return self._listed(call, self.projects)

    def _listed(self, call, projects):
        shown = [p for p in projects if p.level(call.user) and flag(call, "archived") in (None, p.archived)]
        return self.page(call, [project.json(flag(call, "simple")) for project in shown])

    @route("POST", API + "/projects")
    def create_project(self, call):
        short, namespace = required(call, "path", "namespace_id")
        group = existing(named(self.groups, str(namespace)), "Namespace")
        may(call, group, DEVELOPER)
        if self.project(path := f"{group.path}/{short}"):
            refuse(400, {"path": ["has already been taken"]})
        project = self.add_project(
            path, {"README.md": f"# {short}\n"} if call.body.get("initialize_with_readme") else {}
        )
        project.visibility, project.members[call.user] = call.body.get("visibility", "private"), OWNER
        return project.json()

    @route("GET", PROJECT)
    def get_project(self, call, project):
        return project.json()

    @route("GET", PROJECT + "/members/all/{number}")
    def get_any_member(self, call, project, number):
        return self._member(number, project.level)

    @route("GET", PROJECT + "/members/{number}")
    def get_direct_member(self, call, project, number):
        return self._member(number, project.members.get)

    def _member(self, number, level_of):
        user = self.user_by_id(number)
        return {"access_level": existing(level_of(user), "Member")} | user.json()

    @route("POST", PROJECT + "/members")
    def add_member(self, call, project):
        may(call, project, MAINTAINER)
        number, level = required(call, "user_id", "access_level")
        if (user := existing(self.user_by_id(number), "User")) in project.members:
            refuse(409, "Member already exists")
        project.members[user] = level
        return self._member(number, project.members.get)

    @route("PUT", PROJECT + "/members/{number}")
    def edit_member(self, call, project, number):
        may(call, project, MAINTAINER)
        self._member(number, project.members.get)
        [project.members[self.user_by_id(number)]] = required(call, "access_level")
        return self._member(number, project.members.get)

    @route("GET", PROJECT + "/labels")
    def list_labels(self, call, project):
        wanted = call.query.get("search", "").lower()
        return self.page(call, [label for name, label in sorted(project.labels.items()) if wanted in name.lower()])

    @route("POST", PROJECT + "/labels")
    def create_label(self, call, project):
        may(call, project, REPORTER)
        name, color = required(call, "name", "color")
        if name in project.labels:
            refuse(409, "Label already exists")
        if "," in name or not re.fullmatch(r"#[0-9a-f]{6}", color):
            refuse(400, {"title" if "," in name else "color": ["is invalid"]})
        project.label(name).update(color=color, description=call.body.get("description"))
        return project.label(name)

    @route("GET", PROJECT + "/hooks")
    def list_hooks(self, call, project):
        may(call, project, MAINTAINER)
        return self.page(call, [self._hook(hook) for hook in project.hooks.values()])

    @route("POST", PROJECT + "/hooks")
    def add_hook(self, call, project):
        may(call, project, MAINTAINER)
        required(call, "url")
        hook = {f"{switch}_events": False for switch in _SWITCHES} | {"push_events": True, "token": None} | call.body
        hook["signing_token"] = call.body.get("signing_token") if self.signs_webhooks else None
        if hook["signing_token"] and not re.fullmatch(r"whsec_[A-Za-z0-9+/]{43}=", hook["signing_token"]):
            refuse(422, {"signing_token": ["is invalid"]})
        hook |= {"id": new_id(), "alert_status": "executable"}
        project.hooks[hook["id"]] = hook
        return self._hook(hook)

    def _hook(self, hook):
        proofs = {f"{name}_present": bool(hook[name]) for name in ("token", "signing_token") if self.signs_webhooks}
        return {name: value for name, value in hook.items() if not name.endswith("token")} | proofs

    @route("DELETE", PROJECT + "/hooks/{number}")
    def delete_hook(self, call, project, number):
        may(call, project, MAINTAINER)
        existing(project.hooks.pop(int(number), None), "Hook")
        return Answer(204)

    @route("POST", PROJECT + "/uploads")
    def upload(self, call, project):
        form = BytesParser().parsebytes(f"Content-Type: {call.headers['content-type']}\r\n\r\n".encode() + call.content)
        [file] = [part for part in form.get_payload() if part.get_filename()]
        secret, name = secrets.token_hex(16), file.get_filename()
        project.uploads[secret, name] = file.get_payload(decode=True)
        return {"alt": name, "url": f"/uploads/{secret}/{name}", "markdown": f"![{name}](/uploads/{secret}/{name})"}

    @route("GET", PROJECT + "/uploads/{secret}/{name}")
    def download(self, call, project, secret, name):
        return existing(project.uploads.get((secret, name)), "Upload")

    @route("GET", PROJECT + "/vulnerability_findings")
    def list_findings(self, call, project):
        if self.tier != "ultimate":
            raise Refusal(403, {"message": "403 Forbidden"})
        everything = call.query.get("scope") == "all"
        return self.page(call, [each for each in project.findings if everything or each["state"] != "dismissed"])
