"""A step that waits for a person's approval."""

from forgehand.posting.templates import render
from forgehand.runs.run import Unanswered
from forgehand.steps import gates
from forgehand.steps.kinds.wait import is_awaited
from forgehand.steps.texts import fill
from forgehand.steps.visit import Outcome, Visit, Waiting


def advance(visit: Visit) -> Outcome | Waiting:
    step, name = visit.step, str(visit.step.gate)
    if step.optional and "repository" in visit.documents and name in visit.settings.skip_gates:
        visit.voice.post(visit.run.conversation, visit.key(), _about(visit), visit.run.memo.get(f"{name}_url"))
        visit.milestone("gate.skipped", gate=name)
        return Outcome()
    gate = visit.run.gate or gates.resume(visit, name, step.shows) or gates.ask(visit, name, _about(visit), step.shows)
    for seq, event in visit.mailbox.items():
        if gates.releases(visit, gate, seq, event):
            return Outcome(cursor=seq)
        if is_awaited(visit, seq, event):
            if not event.author:
                visit.set(unanswered=Unanswered(gate=gate, cursor=seq))
            return Outcome(event.kind, seq)
    return Waiting("waiting", step.status or f"The gate `{name}` needs approval.")


def _about(visit: Visit) -> str:
    if visit.step.shows:
        return render(f"{visit.step.shows}.proposal", visit.run, visit.documents)
    return fill(visit, visit.step.says) or f"I need approval at the gate `{visit.step.gate}`."
