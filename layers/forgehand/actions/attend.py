"""Looks at the pull request as it is now, and says what it needs. Events only tell the run when to look."""

from forgehand.actions import action
from forgehand.actions.logs import excerpt
from forgehand.actions.pull import pull_of
from forgehand.forges.values import Check, Pull
from forgehand.runs.run import Gate
from forgehand.runs.subscriptions import subscribe
from forgehand.steps import gates
from forgehand.steps.visit import Visit

_MOST_CHECKS = 20
_MOST_LOGS = 4


@action("done", "merged", "closed", "ready", "commented", "conflict", "ci_failed", "ci_exhausted")
def pull(visit: Visit) -> str:
    found = visit.forge.pull(pull_of(visit))
    if found.state != "open":
        return found.state
    if found.base != visit.run.memo["base"]:
        subscribe(visit.instance, visit.run, found.subject.topic(f"branch/{found.base}"))
        visit.remember(base=found.base)
    _forgive_if_answered(visit)
    if visit.comments_in(visit.since_answered()):
        return "commented"
    if not found.draft and "plan_url" in visit.run.memo and not visit.run.memo.get("plan_removed"):
        return "ready"
    # A pull request's own record of its head lags behind a push.
    found.head = visit.forge.branch_head(found.subject.repository, found.branch) or found.head
    return _conflict(visit, found) or _ci(visit, found) or "done"


@action()
def forgive_ci(visit: Visit) -> None:
    """Starts the count of attempts to fix CI afresh, unless it was a bot's comment that led here."""
    taken = (entry.event for entry in visit.instance.timeline.after(visit.run.id, visit.state.cursor - 1, 1))
    if not any(event and event.comment and not event.by_person for event in taken):
        visit.remember(ci_fixes=[])


def _standing_ci_gate(visit: Visit) -> Gate | None:
    gate = gates.standing(visit)
    return gate if gate and "ci" in (gate.name, gate.shows) else None


def _forgive_if_answered(visit: Visit) -> None:
    """A person's comment answers the gate also while a check or a push has led the run away from it."""
    if gate := _standing_ci_gate(visit):
        events = visit.events_in(visit.instance.timeline.after(visit.run.id, visit.state.cursor))
        if any(events[seq].by_person and events[seq].order > gate.after for seq in visit.comments_in(events)):
            visit.set(unanswered=None, memo=visit.run.memo | {"ci_fixes": []})


def _conflict(visit: Visit, pull: Pull) -> str | None:
    base_head = visit.forge.branch_head(pull.subject.repository, pull.base)
    tried, at_visit = visit.run.memo.get("merge_tried", ("", 0))
    if not base_head or (tried == f"{pull.head} {base_head}" and at_visit != visit.state.visit):
        return None
    if not visit.forge.may_conflict(pull, base_head):
        return None
    visit.remember(merge_tried=(f"{pull.head} {base_head}", visit.state.visit))
    return "conflict"


def _ci(visit: Visit, pull: Pull) -> str | None:
    """Only the current head counts, and on it a check that fails costs one attempt at most."""
    subscribe(visit.instance, visit.run, pull.subject.topic(f"commit/{pull.head}"))
    checks = visit.forge.checks(pull.subject.repository, pull.head)
    failed = [check for check in checks if check.state == "failed"]
    fixes = [fix for fix in visit.run.memo.get("ci_fixes", []) if fix["visit"] != visit.state.visit]
    if not failed:
        # A quick check may pass before a slow one has begun, so green means green in all that ever failed, too.
        ever_failed = {name for fix in fixes for name in fix["checks"]}
        present = {name for check in checks for name in (check.name, check.part_of)}
        if fixes and all(check.state == "passed" for check in checks) and ever_failed <= present:
            visit.remember(ci_fixes=[])
        return None
    names = sorted({check.name for check in failed})[:_MOST_CHECKS]
    if set(names) <= {name for fix in fixes if fix["head"] == pull.head for name in fix["checks"]}:
        return None
    exhausted = len(fixes) >= visit.run.limits.ci_fixes
    # A new revision would make the gate ask again, for each check that ends and each push to the base.
    if exhausted and _standing_ci_gate(visit) and visit.documents["ci"]["head"] == pull.head:
        return "ci_exhausted"
    described = [
        _describe(visit, pull, check, not exhausted and n < _MOST_LOGS) for n, check in enumerate(failed[:_MOST_CHECKS])
    ]
    visit.keep("ci", {"head": pull.head, "failed": described, "attempt": len(fixes) + 1})
    if exhausted:
        return "ci_exhausted" if visit.run.limits.ci_fixes else None
    visit.remember(ci_fixes=[*fixes, {"head": pull.head, "visit": visit.state.visit, "checks": names}])
    return "ci_failed"


def _describe(visit: Visit, pull: Pull, check: Check, with_log: bool) -> dict[str, str]:
    log = excerpt(visit.forge.check_log(pull.subject.repository, check)) if with_log else ""
    return {"name": check.name, "description": check.description[:2000], "url": check.url, "log": log}
