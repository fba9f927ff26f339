"""Asking for approval, and telling whether an event gives it."""

from forgehand.events import Event
from forgehand.runs.run import Approval, Gate
from forgehand.steps.visit import Visit
from forgehand.workflows.model import ApprovedBy


def approved_by(visit: Visit) -> ApprovedBy:
    return visit.step.approved_by or visit.workflow.approved_by


def ask(visit: Visit, name: str, about: str, shows: str | None = None, occasion: int = 0) -> Gate:
    """Opens the gate, once. The label comes off first, so that adding it is an answer to this question."""
    gate_id = visit.key(f"{name}/{occasion}")
    if visit.run.gate and visit.run.gate.id == gate_id:
        return visit.run.gate
    way, subject, after = approved_by(visit), visit.run.conversation, ""
    if subject.number:
        voice = visit.voice
        asked = voice.posted(subject, gate_id)
        if not asked:
            listens = f"{subject.kind}.commented" in visit.step.listens_for
            text = voice.text("gate.ask", about=about, approved_by=way, took_label=_unlabel(visit), listens=listens)
            asked = visit.voice.post(subject, gate_id, text, visit.run.memo.get(f"{name}_url"))
        after = asked.order
    revision = visit.run.revisions.get(shows or "")
    gate = Gate(id=gate_id, name=name, shows=shows, revision=revision, after=after, subject=subject)
    visit.set(gate=gate, unanswered=None, status="waiting")
    visit.instance.timeline.milestone(visit.run, "gate.opened", gate_id, gate=name, revision=revision)
    return gate


def standing(visit: Visit) -> Gate | None:
    """The gate that was left unanswered, unless a wait has since passed over events that may have answered it."""
    left = visit.run.unanswered
    return left.gate if left and left.cursor == visit.state.cursor else None


def resume(visit: Visit, name: str, shows: str | None) -> Gate | None:
    """Opens the standing gate again without a word, if it is about the same revision."""
    gate = standing(visit)
    if not gate or not shows or (gate.name, gate.revision) != (name, visit.run.revisions.get(shows)):
        return None
    visit.set(gate=gate, unanswered=None, status="waiting")
    return gate


def releases(visit: Visit, gate: Gate, seq: int, event: Event) -> bool:
    """Records the approval if the event is one."""
    if not _approves(visit, gate, seq, event) or not event.author:
        return False
    approval = Approval(by=event.author.username, revision=gate.revision, on_forge=event.kind != "gate.approved")
    visit.change(lambda run: run.approvals.update({gate.name: approval}))
    visit.instance.timeline.milestone(
        visit.run, "gate.released", gate.id, by=approval.by, gate=gate.name, revision=gate.revision
    )
    return True


def _approves(visit: Visit, gate: Gate, seq: int, event: Event) -> bool:
    if event.kind == "gate.approved":
        if event.target != gate.id:
            _note_if_void(visit, event)
        return event.target == gate.id
    if not event.by_person:
        return False
    if event.comment:
        is_ours = approved_by(visit).is_command(event.comment.text)
        if is_ours and not _is_after(event, gate):
            voice = visit.voice
            voice.post(event.subject, event.key, voice.text("gate.said_too_early", command=approved_by(visit).comment))
        return is_ours and _is_after(event, gate)
    if not _is_our_label(visit, event, "labeled"):
        return False
    later = [other for place, other in visit.mailbox.items() if place != seq and other.order > event.order]
    if any(_is_our_label(visit, other, "unlabeled") or _is_our_label(visit, other, "labeled") for other in later):
        return False
    if not _is_after(event, gate):
        _turn_down(visit, event)
    return _is_after(event, gate)


def _note_if_void(visit: Visit, approval: Event) -> None:
    timeline = visit.instance.timeline
    if approval.author and not timeline.has_milestone(visit.run, "gate.released", approval.target):
        reason = "The run had moved on before this approval arrived, so it approves nothing. Look at what it asks now."
        timeline.milestone(visit.run, "gate.approval_void", approval.target, reason, approval.author.username)


def _is_after(event: Event, gate: Gate) -> bool:
    return event.order > gate.after


def _is_our_label(visit: Visit, event: Event, change: str) -> bool:
    label = approved_by(visit).label
    return label is not None and event.kind.endswith(f".{change}") and event.target.lower() == label.lower()


def _turn_down(visit: Visit, event: Event) -> None:
    """A label that slipped in between taking it off and asking is still there, and would block the real approval."""
    if visit.run.memo.get("label_checked", "") >= event.order:
        return
    labelings = [e for e in visit.forge.history(event.subject, event.at) if _is_our_label(visit, e, "labeled")]
    if labelings and labelings[-1].key == event.key and _unlabel(visit):
        voice = visit.voice
        voice.post(event.subject, event.key, voice.text("gate.too_early", label=event.target))
    visit.remember(label_checked=event.order)


def _unlabel(visit: Visit) -> bool:
    label = approved_by(visit).label
    subjects = {visit.run.subject, visit.run.conversation}
    removed = [visit.forge.remove_label(subject, label) for subject in subjects if label and subject.number]
    return any(removed)
