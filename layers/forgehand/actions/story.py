"""Actions on a story: an issue that is split into parts, each an issue of its own."""

from typing import Any

from forgehand.actions import action
from forgehand.config.coordinator import CoordinatedRepository
from forgehand.errors import Problem
from forgehand.events import Account
from forgehand.forges.errors import NotFound
from forgehand.forges.text import one_line
from forgehand.runs.subscriptions import subscribe
from forgehand.steps.visit import Visit
from forgehand.stories import filing, reporting
from forgehand.stories.progress import look_at
from forgehand.stories.story import Part, Story, find_story, save_story


@action("done", "unconfigured")
def check_settings(visit: Visit) -> str:
    if visit.instance.settings.coordinator.repositories:
        return "done"
    voice = visit.voice
    voice.post(visit.run.subject, visit.key(), voice.text("story.unconfigured"))
    return "unconfigured"


@action("done", "unfinished")
def recall(visit: Visit) -> str:
    """The outcome is `unfinished` if an earlier attempt's split was approved, and some of its issues are open."""
    story = find_story(visit.instance, visit.run)
    if not story:
        return "done"
    if any(not part.issue for part in story.parts):
        return "unfinished"
    for part in story.parts:
        look_at(visit.instance, visit.run, part)
    # Where all was delivered while the story lay cancelled, it is ended rather than split again.
    unnoticed = all(part.state == "delivered" for part in story.parts) and not story.finished
    return "unfinished" if unnoticed or not story.over else "done"


@action()
def read_repositories(visit: Visit) -> None:
    """Keeps the document `repositories`: those that the split may use, and why others are left out."""
    settings = visit.instance.settings
    usable: list[dict[str, Any]] = []
    left_out: list[str] = []
    for entry in settings.coordinator.repositories:
        connector = entry.home(settings.connectors)
        try:
            found = visit.instance.forge(connector, visit.run.actor).repository(entry.repository)
        except NotFound:
            left_out.append("unreadable")
            continue
        if visit.repository.is_more_public_than(found) and not settings.coordinator.quote_in_public:
            left_out.append("private")
        elif found.empty:
            left_out.append("empty")
        else:
            facts = {"name": entry.repository, "connector": connector, "about": entry.description}
            usable.append(found.model_dump() | facts | {"exposed": found.is_more_public_than(visit.repository)})
    notice = visit.voice.text("story.left_out", reasons=left_out)
    if not usable:
        raise Problem(notice)
    visit.keep("repositories", {"usable": usable, "notice": notice})


@action("done", "refused")
def check_approver(visit: Visit) -> str:
    """Whoever approved must be able to write to every repository in the split. A dashboard operator is."""
    approval = visit.run.approvals.get("split")
    if not approval:
        raise Problem("Nobody has approved the split. Put a step with `gate: split` before this one.")
    if not approval.on_forge:
        return "done"
    authors = (entry.event.author for entry in visit.instance.timeline.after(visit.run.id, 0) if entry.event)
    account = next(author for author in authors if author and author.username == approval.by)
    used = {part["repository"] for part in visit.documents["split"]["parts"]}
    entries = (entry for entry in visit.instance.settings.coordinator.repositories if entry.repository in used)
    refused = sorted(used - {entry.repository for entry in entries if _may_approve(visit, account, entry)})
    if refused:
        visit.remember(refusal={"revision": approval.revision, "by": approval.by, "repositories": refused})
    return "refused" if refused else "done"


@action()
def open_parts(visit: Visit) -> None:
    """Opens an issue for each part of the approved split, unless that has been done, and listens to them."""
    story = find_story(visit.instance, visit.run)
    if not story or ("split" in visit.documents and story.attempt != visit.run.attempt):
        story = _from_split(visit)
        _save(visit, story)
    filing.open_issues(visit, story)
    for subject in (subject for part in story.parts for subject in (part.issue, part.pull) if subject):
        subscribe(visit.instance, visit.run, subject.key, role="child")
    story.heard = None
    _save(visit, story)
    visit.milestone("story.opened", parts=len(story.parts))


@action("done", "delivered")
def hand_out(visit: Visit) -> str:
    """Assigns each part whose dependencies are delivered, and keeps the checklist and the document `story` true."""
    story = find_story(visit.instance, visit.run)
    if not story:
        raise Problem("There are no parts to hand out. Put the action `story.open_parts` before this one.")
    _catch_up(visit, story)
    release_on = visit.instance.settings.coordinator.release_on
    for part in story.parts:
        if part.state != "blocked" or story.awaited_by(part, release_on):
            continue
        # No event says that an issue was deleted, and the one that says it was closed may be late.
        look_at(visit.instance, visit.run, part)
        if part.state == "blocked":
            filing.assign(visit, story, part)
            visit.instance.timeline.milestone(visit.run, "part.assigned", part.id, url=part.url)
    reporting.show_checklist(visit, story)
    reporting.tell_of_setbacks(visit, story)
    story.finished = all(part.state == "delivered" for part in story.parts)
    _save(visit, story)
    visit.keep("story", story.model_dump(include={"parts"}))
    return "delivered" if story.finished else "done"


def _catch_up(visit: Visit, story: Story) -> None:
    """Looks only at the parts that there is news of, so that a large story answers as quickly as a small one."""
    news = visit.instance.timeline.after(visit.run.id, story.heard or 0)
    changed = {entry.event.subject.key for entry in news if entry.event}
    for part in story.parts:
        if story.heard is None or any(subject and subject.key in changed for subject in (part.issue, part.pull)):
            look_at(visit.instance, visit.run, part)
    story.heard = news[-1].seq if news else story.heard


def _from_split(visit: Visit) -> Story:
    places = {each["name"]: each for each in visit.documents["repositories"]["usable"]}
    parts = [
        Part.model_validate(places[part["repository"]] | part | {"url": "", "title": one_line(part["title"])})
        for part in visit.documents["split"]["parts"]
    ]
    return Story(attempt=visit.run.attempt, revision=visit.run.revisions["split"], parts=parts)


def _may_approve(visit: Visit, account: Account, entry: CoordinatedRepository) -> bool:
    """On another forge the same name or id may be someone else's, so there only the operator's word counts."""
    connectors, here = visit.instance.settings.connectors, visit.run.subject.connector
    there = entry.home(connectors)
    if connectors[there].url != connectors[here].url:
        return f"{here}/{account.username}".lower() in map(str.lower, entry.approvers)
    return visit.instance.forge(there, visit.run.actor).can_write(entry.repository, account)


def _save(visit: Visit, story: Story) -> None:
    visit.check()
    save_story(visit.instance, visit.run, story)
