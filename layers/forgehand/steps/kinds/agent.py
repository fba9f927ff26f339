"""A step in which the agent takes a turn."""

from pydantic import ValidationError

from forgehand.actions.attachments import attach_to
from forgehand.briefings import add_briefings
from forgehand.errors import Problem
from forgehand.events import Comment, Event
from forgehand.jobs import Job, Result, Turn
from forgehand.returns import Returns, find_returns
from forgehand.runs.run import Errand
from forgehand.steps import gates, holds, jobs
from forgehand.steps.texts import options_of, prompts_of
from forgehand.steps.visit import Outcome, Visit, Waiting
from forgehand.workflows.model import UNNEEDED

_MOST_OBJECTIONS = 3
# What does not fit one turn waits for the next.
_MOST_COMMENTS = 50
_MOST_CHARACTERS = 80_000


def advance(visit: Visit) -> Outcome | Waiting:
    returns = find_returns(visit.step.returns)
    errand = jobs.errand_of(visit, visit.step.returns)
    answer = jobs.collect(visit, errand)
    if errand.job or errand.tries:
        holds.warn_if_low(visit)
    if isinstance(answer, Result):
        return _conclude(visit, returns, errand, answer) or _begin(visit, returns, errand)
    return answer or _begin(visit, returns, errand)


def _begin(visit: Visit, returns: Returns, errand: Errand) -> Waiting:
    news = visit.since_answered()
    attended = any(event.by_person for event in news.values())
    if (gate := visit.run.gate) and gate.name == "turns":
        any(gates.releases(visit, gate, seq, event) for seq, event in news.items())
    if waiting := holds.hold(visit, errand, attended):
        return waiting
    comments, last = _one_turn_of(visit, news)
    errand.comments = (visit.run.answered, last)
    job = _job(visit, returns, errand, comments)
    errand.unattended = 0 if attended else visit.run.unattended + 1
    return jobs.hand_out(visit, errand, job)


def _one_turn_of(visit: Visit, news: dict[int, Event]) -> tuple[list[Comment], int]:
    """The comments to answer, and the place in the mailbox up to which that answers all."""
    taken: list[Comment] = []
    size = 0
    for seq, comment in visit.comments_in(news).items():
        size += len(comment.text) + len(comment.hunk or "")
        if taken and (len(taken) == _MOST_COMMENTS or size > _MOST_CHARACTERS):
            return taken, seq - 1
        taken.append(comment)
    return taken, max(news, default=visit.run.answered)


def _job(visit: Visit, returns: Returns, errand: Errand, comments: list[Comment]) -> Job:
    step, workflow = visit.step, visit.workflow
    values = {"run": visit.run, "comments": comments, "options": options_of(visit)}

    def render(name: str | None, **more: object) -> str:
        return prompts_of(visit.instance).render(name, visit.documents, **values | more) if name else ""

    job = jobs.job_for(visit, errand)
    # Two tries of the step may have seen different comments, and must not write over each other's job.
    job.id += f".{len(comments)}" if comments else ""
    job.rules.merge_base = step.merge_base
    job.budget_usd = min(job.budget_usd, step.budget_usd or job.budget_usd)
    turn = Turn(
        session=step.session,
        model=step.model or visit.instance.settings.model.name,
        role=render(workflow.role),
        opening=render(workflow.opening),
        prompt="",
        output_schema=returns.schema(visit, comments),
        tools=step.tools,
        mcp_servers={name: server.for_harness() for name, server in step.mcp_servers.items()},
    )
    job.turns = returns.turns(visit, job, turn, lambda **more: render(step.agent, **more))
    postscript = render("prompts/postscript.md", errand=errand, skipped_files=attach_to(visit, job, comments))
    for turn in job.turns:
        turn.prompt = f"{turn.prompt}\n\n{postscript}".strip()
    add_briefings(visit, job)
    return job


def _conclude(visit: Visit, returns: Returns, errand: Errand, result: Result) -> Outcome | None:
    """None if the answer goes back to the agent."""
    if not result.outputs:
        return Outcome(UNNEEDED)
    first, last = errand.comments
    entries = visit.instance.timeline.after(visit.run.id, first, last - first) if last > first else []
    comments = list(visit.comments_in(visit.events_in(entries)).values())
    try:
        answers = [returns.model.model_validate(output) for output in result.outputs]
    except ValidationError as error:
        raise Problem(f"The agent gave no usable {visit.step.returns}: {error.errors()[0]['msg']}.") from error
    if objection := returns.objection(visit, answers, result):
        if len(errand.objections) >= _MOST_OBJECTIONS:
            raise Problem(f"The agent's {visit.step.returns} stayed wrong: {objection}")
        errand.objections.append(objection[:2000])
        jobs.retry(visit, errand)
        return None
    facts = {
        "result": result.model_dump(exclude={"outputs"}),
        "comments": [comment.model_dump() for comment in comments],
    }
    visit.keep(visit.step.returns, returns.document(visit, answers) | facts, errand.revision)
    visit.set(answered=max(visit.run.answered, last), unattended=errand.unattended)
    visit.milestone("document.written", document=visit.step.returns, revision=errand.revision)
    return Outcome(returns.outcome(result))
