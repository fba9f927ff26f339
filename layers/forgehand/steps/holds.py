"""The limits that keep a job from being handed out."""

import time

from forgehand.posting.voice import Voice
from forgehand.runs import spending
from forgehand.runs.run import Errand
from forgehand.steps import gates
from forgehand.steps.visit import Visit, Waiting


def hold(visit: Visit, errand: Errand, attended: bool) -> Waiting | None:
    if errand.not_before > time.time():
        return Waiting("waiting", "The model is not available. I will try again by myself.", errand.not_before)
    if not attended and visit.run.unattended >= visit.run.limits.unattended_turns:
        gates.ask(visit, "turns", Voice(visit.instance, visit.run).text("gate.unattended"), occasion=errand.tries)
        return Waiting("waiting", "I have worked alone for a while, and need a word from a person.")
    if spending.left_usd(visit.instance, visit.run) <= 0 and not _more_money(visit, errand):
        return Waiting("waiting", "The budget is used up, and more needs approval.")
    return None


def warn_if_low(visit: Visit) -> None:
    """Once for each budget."""
    allowed = visit.run.allowed_usd
    if not visit.run.cost_usd or visit.run.memo.get("warned_at") == allowed or not visit.run.subject.number:
        return
    left = spending.left_usd(visit.instance, visit.run)
    if spending.runs_low(visit.run, left):
        voice = visit.voice
        voice.post(visit.run.conversation, f"budget/{allowed}", voice.text("gate.budget_low", left=left))
        visit.remember(warned_at=allowed)


def _more_money(visit: Visit, errand: Errand) -> bool:
    month_usd = spending.month_usd(visit.instance, visit.run)
    about = Voice(visit.instance, visit.run).text("gate.budget", month_usd=month_usd)
    gate = gates.ask(visit, "budget", about, occasion=errand.tries)
    if not any(gates.releases(visit, gate, seq, event) for seq, event in visit.mailbox.items()):
        return False
    visit.set(allowed_usd=visit.run.cost_usd + visit.run.limits.run_usd)
    return True
