"""What the story's own issue says of its parts."""

import hashlib
from contextlib import suppress

from forgehand.forges.errors import NotFound
from forgehand.steps.visit import Visit
from forgehand.stories.filing import story_voice
from forgehand.stories.story import Story


def show_checklist(visit: Visit, story: Story) -> None:
    voice, subject = story_voice(visit, story), visit.run.subject
    release_on = visit.instance.settings.coordinator.release_on
    numbers = {part.id: number for number, part in enumerate(story.parts, 1)}
    awaited = {part.id: [numbers[other.id] for other in story.awaited_by(part, release_on)] for part in story.parts}
    text = voice.text("story.checklist", parts=story.parts, awaited=awaited)
    if (digest := hashlib.sha256(text.encode()).hexdigest()) == story.shown:
        return
    story.shown = digest
    if not story.checklist and (earlier := voice.posted(subject, "checklist")):
        story.checklist = earlier.id
    with suppress(NotFound):
        if story.checklist:
            visit.forge.edit_comment(subject, story.checklist, voice.safe(subject, text, "checklist"))
            return
    story.checklist = voice.post(subject, "checklist", text).id


def tell_of_setbacks(visit: Visit, story: Story) -> None:
    """In a comment, since an edit of the checklist notifies nobody."""
    for part in story.parts:
        if part.setback and part.setback != part.reported:
            voice, part.reported = story_voice(visit, story), part.setback
            waiting = [other for other in story.parts if part.id in other.depends_on and other.state == "blocked"]
            voice.post(visit.run.subject, part.setback, voice.text("story.setback", part=part, waiting=waiting))
