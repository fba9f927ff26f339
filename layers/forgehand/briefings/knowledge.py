"""The team's knowledge, from the context repository."""

from typing import Any

from forgehand.context import Unusable, checkout_of, find_context, may_quote
from forgehand.forges.values import Repository
from forgehand.jobs import Job
from forgehand.steps.visit import Visit


def prepare(visit: Visit, job: Job) -> dict[str, Any] | None:
    found = knowledge_for(visit, job.checkout.repository)
    if isinstance(found, Unusable):
        report(visit, found)
    if not isinstance(found, Repository):
        return None
    checkout = checkout_of(visit.run.subject.connector, found)
    if checkout.folder not in (other.folder for other in (job.checkout, *job.beside)):
        job.beside.append(checkout)
    return {"checkout": checkout.model_dump()}


def context_for(visit: Visit) -> Repository | Unusable | None:
    connector = visit.instance.settings.connectors[visit.run.subject.connector]
    return find_context(visit.forge, connector, visit.repository.name, visit.settings.context)


def knowledge_for(visit: Visit, workplace: str) -> Repository | Unusable | None:
    """An agent may repeat whatever it has read, so in a public repository it is not shown private knowledge at all."""
    found = context_for(visit)
    if not isinstance(found, Repository) or found.name == workplace:
        return found
    return found if may_quote(found, visit.repository, visit.settings.context) else Unusable(found.name, "private")


def report(visit: Visit, unusable: Unusable) -> None:
    """Once for each cause. Of a repository that nobody named, only the timeline speaks."""
    cause = f"context/{unusable.why}/{unusable.name[:300]}"
    if visit.run.memo.get("context_reported") == cause:
        return
    voice = visit.voice
    text = voice.text(f"context.{unusable.why}", repository=unusable.name)
    if visit.settings.context.repository and visit.run.conversation.number:
        voice.post(visit.run.conversation, cause, text)
    visit.milestone("context.unusable", text, why=unusable.why)
    visit.remember(context_reported=cause)
