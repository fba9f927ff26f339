"""What the coordinator writes to the parts' repositories: their issues, and the word to begin."""

from functools import cache

from forgehand.forges.text import one_line
from forgehand.forges.values import Issue
from forgehand.posting.voice import Voice, unmarked
from forgehand.runs.documents import Documents
from forgehand.steps.visit import Visit
from forgehand.stories.split import MOST_PARTS, Split
from forgehand.stories.story import Part, Story
from forgehand.subjects import Subject

_LONGEST_DELIVERY = 4000
_ALL_DELIVERIES = 40_000


def story_voice(visit: Visit, story: Story, first_try: bool = False) -> Voice:
    """Its markers are those of the attempt that was approved, so later attempts find what that one posted."""
    visit.check()
    return Voice(visit.instance, visit.run.model_copy(update={"attempt": story.attempt}), first_try)


def open_issues(visit: Visit, story: Story) -> None:
    approved = Documents(visit.instance, visit.run.model_copy(update={"attempt": story.attempt}))
    split = Split.model_validate(approved.revision("split", story.revision))
    bodies = {part.id: part.body for part in split.parts}

    @cache
    def filed(connector: str, repository: str) -> list[Issue]:
        if visit.first_try and story.attempt == visit.run.attempt:
            return []
        return visit.instance.forge(connector, visit.run.actor).issues(repository, own=True, limit=5 * MOST_PARTS)

    for part in (part for part in story.parts if not part.issue):
        voice, key = story_voice(visit, story), f"part/{part.id}"
        issue = next((i for i in filed(part.connector, part.repository) if voice.marker(key) in i.body), None)
        if not issue:
            about = {"summary": split.summary, "contracts": split.contracts_of(part.id), "body": bodies[part.id]}
            text = voice.text("story.issue", exposed=part.exposed, dependencies=story.nameable(part), **about)
            issue = voice.open_issue(Subject(part.connector, part.repository), key, one_line(part.title), text, [])
        part.issue, part.url = issue.subject, issue.url


def assign(visit: Visit, story: Story, part: Part) -> None:
    """The comment comes first, so that the child's run reads it with the issue."""
    assert part.issue
    if dependencies := story.nameable(part):
        room = min(_LONGEST_DELIVERY, _ALL_DELIVERIES // len(dependencies))
        deliveries = [(other, _delivery(visit, other, part)[:room]) for other in dependencies]
        voice = story_voice(visit, story)
        voice.post(part.issue, f"delivered/{part.id}", voice.text("story.delivered", deliveries=deliveries))
    visit.check()
    forge = visit.instance.forge(part.connector, visit.run.actor)
    connector = visit.instance.settings.connectors[part.connector]
    if not forge.assign(part.issue, connector.actors["smithy"].username):
        forge.add_label(part.issue, connector.label_of("smithy"))
    part.state = "working"


def _delivery(visit: Visit, done: Part, reader: Part) -> str:
    """The description of the pull request, unless that would carry it from a private place to a public one."""
    if not done.pull or reader.is_more_public_than(done):
        return ""
    pull = visit.instance.forge(done.connector, visit.run.actor).pull(done.pull)
    stands = pull.state == "merged" or done.state == "ready"
    return unmarked(pull.body).removeprefix(f"Closes #{done.issue and done.issue.number}").strip() if stands else ""
