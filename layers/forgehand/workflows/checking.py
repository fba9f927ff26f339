"""Finds what would go wrong in a run of a workflow, before there is one."""

from collections.abc import Iterable, Iterator
from inspect import isfunction

from forgehand import briefings, conditions
from forgehand.config.reading import ConfigError, KeyPath, suggest
from forgehand.posting.templates import proposals
from forgehand.workflows import outcomes
from forgehand.workflows.library import Library
from forgehand.workflows.model import DONE, Step, Workflow
from forgehand.workflows.proofreading import Proofreader

Fault = tuple[KeyPath, str]

_MOST_SHOWN = 20
_OF_AGENTS = ("returns", "fields", "session", "model", "tools", "mcp_servers", "budget_usd", "briefings", "merge_base")
_KINDS_WITH = dict.fromkeys(_OF_AGENTS, ("agent",)) | {
    "access": ("agent", "command", "survey"),
    "approved_by": ("gate", "agent"),
    "sends": ("function",),
    **dict.fromkeys(("events", "shows", "says", "optional"), ("gate",)),
}
_WRITING_TOOLS = {"Bash", "Edit", "Write", "NotebookEdit"}
# Tools that read a state machine take a state of such a name for the keyword.
_KEYWORDS = {"States", "StartAt", "Next", "Default"}
_WITHIN_A_RUN = {"gate.approved", "child.changed"}


def check(library: Library) -> None:
    proofreader = Proofreader(library)
    faults = []
    for definition in library.definitions.values():
        workflow = definition.workflow
        found = [*(list(_names(workflow)) or _flow(workflow)), *_start(workflow), *proofreader.texts_of(workflow)]
        faults += [definition.source.at(path, message) for path, message in found]
    faults += proofreader.files()
    if faults:
        more = [f"There are {len(faults) - _MOST_SHOWN} more."] if faults[_MOST_SHOWN:] else []
        raise ConfigError("\n".join(faults[:_MOST_SHOWN] + more))


def _unknown(path: KeyPath, what: str, names: Iterable[str | None], known: Iterable[str]) -> Iterator[Fault]:
    known = list(known)
    for name in names:
        if name is not None and name not in known:
            yield path, f"there is no {what} `{name}`. {suggest(name, known)}"


def _names(workflow: Workflow) -> Iterator[Fault]:
    known = outcomes.members_of(conditions.__name__).items()
    ours = [name for name, each in known if isfunction(each) and each.__module__.startswith(conditions.__name__)]
    yield from _unknown(("only_if",), "condition", workflow.only_if, ours)
    yield from _unknown(("briefings",), "briefing", workflow.briefings, outcomes.modules_of(briefings.__name__))
    yield from _unknown(("at_any_wait",), "step", workflow.at_any_wait.values(), workflow.steps)
    if workflow.without and not workflow.extends:
        yield ("without",), "this is for a workflow that `extends` another. Remove it."
    for name in sorted(_KEYWORDS.intersection(workflow.steps)):
        yield ("steps", name), f"this is a keyword of Step Functions. Name the step {name.lower()}."
    for name, step in workflow.steps.items():
        yield from ((("steps", name, *path), text) for path, text in (*_step_names(workflow, step), *_keys(step)))


def _step_names(workflow: Workflow, step: Step) -> Iterator[Fault]:
    yield from _unknown(("action",), "action", [step.action], outcomes.action_names())
    yield from _unknown(("returns",), "kind of answer", [step.returns], outcomes.returns_names())
    yield from _unknown(("briefings",), "briefing", step.briefings or [], outcomes.modules_of(briefings.__name__))
    yield from _unknown(("shows",), "proposal", [step.shows], proposals())
    yield from _unknown(("then",), "step", [step.then], workflow.steps)
    for key in ("outcomes", "events", "wait"):
        for outcome, target in (getattr(step, key) or {}).items():
            yield from _unknown((key, outcome), "step", [target], workflow.steps)


def _keys(step: Step) -> Iterator[Fault]:
    given = step.model_fields_set
    for key, kinds in _KINDS_WITH.items():
        if key in given and step.kind not in kinds:
            yield (key,), f"this does nothing in a step with `{step.kind}`. It is for: {', '.join(kinds)}."
    for key in sorted(given & {"after", "before"}):
        yield (key,), "this is for a workflow that `extends` another. Move the step instead."
    if not getattr(step, step.kind):
        yield (step.kind,), "this is empty. Give it a value."
    if step.then and (step.wait or step.end):
        yield ("then",), f"a step with `{step.kind}` has no outcome `done`. Remove this."
    if step.agent and bool(step.fields) != (step.returns == "answer"):
        yield ("returns",), "`returns: answer` and `fields` go together. Give both."
    if "outcome" in step.fields and not step.fields["outcome"].choices:
        yield ("fields", "outcome"), "this field chooses the next step. List its choices."
    if step.access == "read" and (writing := sorted(_WRITING_TOOLS.intersection(step.tools or []))):
        yield ("tools",), f"a step that only reads cannot have {', '.join(writing)}. Add `access: write`."


def _flow(workflow: Workflow) -> Iterator[Fault]:
    unhandled = [fault for name in workflow.steps for fault in _outcomes(workflow, name)]
    yield from unhandled
    ways = {name: set(outcomes.ways_from(workflow, name).values()) for name in workflow.steps}
    yield from _unprepared(workflow, ways)
    reached = _reach(ways, next(iter(workflow.steps)))
    rests = {name for name, step in workflow.steps.items() if step.end or step.wait or step.gate}
    for name in workflow.steps:
        if name not in reached:
            yield ("steps", name), "no run can reach this step. Lead to it with `then` or `outcomes`, or remove it."
        elif not unhandled and not _reach(ways, name) & rests:
            yield ("steps", name), "from here a run would go round for ever. Lead it to a wait, a gate or an end."
            return


def _unprepared(workflow: Workflow, ways: dict[str, set[str]]) -> Iterator[Fault]:
    """The steps that a run can reach before the one that keeps the document they need."""

    def reached_without(makers: set[str]) -> set[str]:
        return _reach(ways | {name: set() for name in makers}, next(iter(workflow.steps)))

    steps = workflow.steps.items()
    unread = reached_without({name for name, step in steps if (step.action or "").endswith(".read")})
    for name, step in steps:
        if name in unread and (step.agent or step.command or step.survey):
            yield ("steps", name), "this needs the repository. Put `action: issue.read` or `repository.read` before it."
            return
        if step.shows in outcomes.returns_names():
            makers = {other for other, each in steps if each.agent and each.returns == step.shows}
            if name in reached_without(makers):
                yield ("steps", name, "shows"), f"there is none yet. Put a step that `returns: {step.shows}` before it."


def _outcomes(workflow: Workflow, name: str) -> Iterator[Fault]:
    step = workflow.steps[name]
    possible = [*outcomes.required(step), *outcomes.optional(step)]
    for outcome in step.outcomes:
        if outcome not in possible:
            advice = suggest(outcome, possible) if possible else "Remove it."
            yield ("steps", name, "outcomes", outcome), f"the step has no such outcome. {advice}"
    for outcome in outcomes.required(step):
        if outcome not in workflow.routes(name):
            advice = "Add a step such as `done: {end: done}` below." if outcome == DONE else "Add it to `outcomes`."
            yield ("steps", name), f"the outcome `{outcome}` leads nowhere. {advice}"


def _reach(ways: dict[str, set[str]], start: str) -> set[str]:
    reached, edge = {start}, {start}
    while edge:
        edge = set().union(*(ways[name] for name in edge)) - reached
        reached |= edge
    return reached


def _start(workflow: Workflow) -> Iterator[Fault]:
    for kind in sorted(_WITHIN_A_RUN.intersection(workflow.starts_when)):
        yield ("starts_when",), f"{kind} happens only within a run. Name an event of the forge, or `schedule`."
    if workflow.started_by == "anyone":
        risky = [name for name, step in workflow.steps.items() if step.access == "write" or step.command]
        if risky:
            yield ("started_by",), f"strangers may not start what writes or runs code, as `{risky[0]}` does. Remove it."
