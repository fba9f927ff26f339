"""Issues, and all that merge requests have in common with them: notes, labels, people and quick actions."""

import re
import secrets
import time
from datetime import datetime

from tests.forges.fakes.gitlab.core import API, PROJECT, Core, existing, flag, may, named, refuse, required
from tests.forges.fakes.gitlab.state import DEVELOPER, DRAFT, REPORTER, Issue, Note, new_id, stamp
from tests.forges.fakes.server import Answer, route

ITEM = PROJECT + "/{collection}/{iid}"
_QUICK_ACTION = re.compile(r"^```.*?^```$|^/(close|reopen|ready|draft|label)(?: ([^\n]*))?$\n?", re.M | re.S | re.I)
_WORDINGS = {
    "assignees": ("assigned to", "unassigned"),
    "reviewers": ("requested review from", "removed review request for"),
}


def item(project, collection, iid):
    items = {"issues": project.issues, "merge_requests": project.merge_requests}[collection]
    return existing(next((each for each in items if str(each.iid) == iid), None), "Item")


def _sentence(users):
    *first, last = [f"@{user.username}" for user in users]
    return f"{', '.join(first)} and {last}" if first else last


def _names(labels):
    return [name.strip() for name in (labels.split(",") if isinstance(labels, str) else labels) if name.strip()]


class Issues(Core):
    @route("GET", API + "/groups/{name}/issues")
    @route("GET", API + "/groups/{name}/merge_requests")
    def list_group_items(self, call, name):
        inside = f"{existing(named(self.groups, name), 'Group').path}/"
        return self._list(call, [p for p in self.projects if p.path.startswith(inside) and p.level(call.user)])

    @route("GET", PROJECT + "/issues")
    @route("GET", PROJECT + "/merge_requests")
    def list_project_items(self, call, project):
        return self._list(call, [project])

    def _list(self, call, projects):
        query = call.query
        after = datetime.fromisoformat(query["updated_after"]).timestamp() if "updated_after" in query else 0
        found = [
            each
            for project in projects
            for each in getattr(project, call.path.rpartition("/")[2])
            if each.updated >= after
            and query.get("state", "all") in ("all", each.state)
            and query.get("author_id") in (None, str(each.author.id))
            and flag(call, "confidential") in (None, each.confidential)
            and set(_names(query.get("labels", ""))) <= set(each.labels)
            and query.get("source_branch") in (None, getattr(each, "source_branch", None))
        ]
        found.sort(key=lambda each: each.updated if query.get("order_by") == "updated_at" else each.id, reverse=True)
        return self.page(call, [each.json(whole=False) for each in found])

    @route("POST", PROJECT + "/issues")
    def create_issue(self, call, project):
        required(call, "title")
        return self.create(call, Issue(project, len(project.issues) + 1, call.user), project.issues).json()

    def create(self, call, new, siblings):
        self._edit(new, call.user, call.body)
        siblings.append(new)
        self.announce(new, call.user, "open")
        return new

    @route("GET", ITEM)
    def get_item(self, call, project, collection, iid):
        return item(project, collection, iid).json()

    @route("PUT", ITEM)
    def edit_item(self, call, project, collection, iid):
        found = item(project, collection, iid)
        if found.author is not call.user:
            may(call, project, REPORTER if found.kind == "issue" else DEVELOPER)
        self.update(found, call.user, call.body)
        return found.json()

    def update(self, found, user, wanted):
        before, state = found.hook_view(), found.state
        self._edit(found, user, wanted)
        after = found.hook_view()
        changes = {
            name: {"previous": before[name], "current": after[name]} for name in after if before[name] != after[name]
        }
        if "draft" in changes:
            self.system_note(found, user, f"marked this merge request as **{'draft' if found.draft else 'ready'}**")
        if changes:
            found.updated = time.time()
            self.announce(found, user, "update", changes)
        if state != found.state:
            self.announce(found, user, "close" if found.state == "closed" else "reopen")

    def _edit(self, found, user, wanted):
        title, description = wanted.get("title", found.title), wanted.get("description") or ""
        if not 0 < len(title.strip()) <= 255:
            refuse(400, {"title": ["can't be blank, or is too long (maximum is 255 characters)"]})
        if len(description.encode()) > 2**20:
            refuse(400, {"description": ["is too long (maximum is 1 MiB)"]})
        found.title, found.confidential = title.strip(), wanted.get("confidential", found.confidential)
        if "description" in wanted:
            description, commands = self._quick_actions(found, user, description)
            found.description, wanted = description or None, wanted | commands
            found.title = commands.get("title", found.title)
        if found.project.level(user) >= REPORTER:
            self._set_labels(found, user, wanted)
            for role in _WORDINGS:
                if (ids := wanted.get(f"{role[:-1]}_ids")) is not None:
                    self._set_people(found, user, role, ids)
        state = {"close": "closed", "reopen": "opened"}.get(wanted.get("state_event"), found.state)
        if found.state not in (state, "merged"):
            self.set_state(found, user, state)

    def set_state(self, found, user, state):
        found.state, found.updated = state, time.time()
        told = "reopened" if state == "opened" else state
        found.state_events.append({"id": new_id(), "user": user.json(), "created_at": stamp(), "state": told})

    def _set_labels(self, found, user, wanted):
        labels = {*_names(wanted.get("labels", found.labels)), *_names(wanted.get("add_labels", ""))}
        labels -= set(_names(wanted.get("remove_labels", "")))
        for name in sorted(labels ^ set(found.labels)):
            event = {"action": "add" if name in labels else "remove", "label": found.project.label(name)}
            found.label_events.append({"id": new_id(), "user": user.json(), "created_at": stamp()} | event)
        found.labels = sorted(labels)

    def _set_people(self, found, user, role, ids):
        people = [self.user_by_id(number) for number in (ids[:1] if self.tier == "free" else ids)]
        people, before = [each for each in people if found.project.level(each)], getattr(found, role)
        changed = [each for each in people if each not in before], [each for each in before if each not in people]
        if parts := [f"{words} {_sentence(who)}" for words, who in zip(_WORDINGS[role], changed, strict=True) if who]:
            self.system_note(found, user, " and ".join(parts))
        setattr(found, role, people)

    def _quick_actions(self, found, user, text):
        """The text without its commands, and the edit that they ask for."""
        commands = {}

        def take(line):
            match (line[1] or "").lower():
                case "":
                    return line[0]
                case "close" | "reopen" as event:
                    commands["state_event"] = event
                case "label":
                    commands["add_labels"] = line[2].strip('~"')
                case mark:
                    commands["title"] = ("Draft: " if mark == "draft" else "") + DRAFT.sub("", found.title)
            return ""

        rest = _QUICK_ACTION.sub(take, text.replace("\r", "")).rstrip()
        return rest, commands if found.project.level(user) >= REPORTER else {}

    def announce(self, found, user, action, changes=None, **attributes):
        view = {name: value for name, value in found.hook_view().items() if isinstance(value, list)}
        payload = {
            "object_attributes": found.hook_attributes() | {"action": action} | attributes,
            "changes": changes or {},
        }
        switch = "confidential_issues" if found.confidential else found.collection
        self.notify(found.project, switch, found.kind, user, payload | view)

    def system_note(self, found, user, text):
        found.notes.append(Note(user, text, secrets.token_hex(20), system=True))

    @route("GET", ITEM + "/resource_label_events")
    def list_label_events(self, call, project, collection, iid):
        return self.page(call, item(project, collection, iid).label_events)

    @route("GET", ITEM + "/resource_state_events")
    def list_state_events(self, call, project, collection, iid):
        return self.page(call, item(project, collection, iid).state_events)

    @route("GET", ITEM + "/discussions")
    def list_discussions(self, call, project, collection, iid):
        found = item(project, collection, iid)
        return self.page(
            call, [self._discussion(found, key) for key in dict.fromkeys(n.discussion for n in found.notes)]
        )

    def _discussion(self, found, key):
        notes = existing([note for note in found.notes if note.discussion == key], "Discussion")
        return {"id": key, "individual_note": notes[0].type is None, "notes": [note.json() for note in notes]}

    @route("POST", ITEM + "/notes")
    def create_note(self, call, project, collection, iid):
        note = self._add_note(call, item(project, collection, iid), internal=call.body.get("internal", False))
        return note.json() if note else Answer(202, {"commands_changes": {}, "summary": []})

    @route("POST", ITEM + "/discussions")
    def create_discussion(self, call, project, collection, iid):
        found, position = item(project, collection, iid), call.body.get("position")
        if position:
            self.check_position(found, position)
            position = {"old_line": None, "new_line": None} | position
        note = self._add_note(call, found, type="DiffNote" if position else "DiscussionNote", position=position)
        return self._discussion(found, note.discussion)

    @route("POST", ITEM + "/discussions/{key}/notes")
    def create_reply(self, call, project, collection, iid, key):
        found = item(project, collection, iid)
        first = existing(next((note for note in found.notes if note.discussion == key), None), "Discussion")
        if first.system:
            refuse(400, "400 Bad request - Replies to system notes are not allowed.")
        first.type = first.type or "DiscussionNote"
        return self._add_note(call, found, key, type=first.type, position=first.position).json()

    @route("PUT", ITEM + "/notes/{number}")
    def edit_note(self, call, project, collection, iid, number):
        found = item(project, collection, iid)
        note = existing(next((note for note in found.notes if str(note.id) == number), None), "Note")
        if note.author is not call.user:
            refuse(403, "403 Forbidden")
        note.body = self._obeyed(call, found)
        self._announce_note(found, note, "update")
        return note.json()

    def _obeyed(self, call, found):
        [text] = required(call, "body")
        if not text.strip() or len(text) > 1_000_000:
            refuse(400, "400 Bad request - Note is blank or too long (maximum is 1000000 characters)")
        rest, commands = self._quick_actions(found, call.user, text)
        self.update(found, call.user, commands)
        return rest

    def _add_note(self, call, found, discussion=None, **fields):
        if not (text := self._obeyed(call, found)):
            return None
        found.notes.append(note := Note(call.user, text, discussion or secrets.token_hex(20), **fields))
        if time.time() - found.updated > 60:
            found.updated = time.time()
        self._announce_note(found, note, "create")
        return note

    def _announce_note(self, found, note, action):
        attributes = {"id": note.id, "note": note.body, "noteable_type": found.noteable_type, "action": action}
        attributes |= {"system": False, "internal": note.internal, "updated_at": stamp()}
        switch = "confidential_note" if found.confidential or note.internal else "note"
        payload = {"object_attributes": attributes, found.kind: found.hook_attributes()}
        self.notify(found.project, switch, "note", note.author, payload)
