"""What the steps that need a worker share: describing the checkout, handing a job out and awaiting its result."""

import time
from collections.abc import Callable

from forgehand.config.repository import RepositorySettings
from forgehand.errors import Problem, Transient
from forgehand.forges.text import one_line
from forgehand.instance import Instance
from forgehand.jobs import Checkout, Job, Result, Rules
from forgehand.runs import spending
from forgehand.runs.documents import Documents
from forgehand.runs.run import Errand, Run
from forgehand.steps.visit import Visit, Waiting
from forgehand.workers import lifecycle, storage

_FIRST_WAIT_SECONDS = 15


def errand_of(visit: Visit, document: str) -> Errand:
    run = visit.run
    if run.errand and run.errand.visit == visit.state.visit:
        return run.errand
    return Errand(visit=visit.state.visit, revision=run.revisions.get(document, 0) + 1)


def new_job(instance: Instance, run: Run, documents: Documents, job_id: str, write: bool) -> Job:
    """A job with nothing to do yet. The repository's settings, its commands among them, are for its own branches."""
    settings = RepositorySettings().model_dump() if "checkout" in documents else documents["repository"]["settings"]
    return Job(
        id=job_id,
        checkout=_checkout(run, documents, write),
        files=documents["issue"]["files"] if "issue" in documents else [],
        rules=Rules(
            author=instance.settings.connectors[run.subject.connector].actors[run.actor].username,
            commit_message=one_line(run.title, 72),
            **{name: settings[name] for name in ("setup", "verify", "repairs", "allow_ci_changes")},
        ),
        seconds=run.limits.turn_seconds,
        stall_seconds=run.limits.stall_seconds,
        budget_usd=spending.left_usd(instance, run),
    )


def _checkout(run: Run, documents: Documents, write: bool) -> Checkout:
    """The run's branch, unless an action has kept a `checkout`: someone's pull request, or another repository."""
    if "checkout" in documents:
        chosen = Checkout.model_validate(documents["checkout"])
        return chosen.model_copy(update={"base": run.memo.get("base", chosen.base), "push": write and chosen.push})
    repository = documents["repository"]
    return Checkout(
        connector=run.subject.connector,
        repository=run.subject.repository,
        clone_url=repository["clone_url"],
        base=run.memo.get("base", repository["default_branch"]),
        ref=run.branch and f"refs/heads/{run.branch}",
        push=write,
    )


def job_for(visit: Visit, errand: Errand) -> Job:
    job_id = f"{visit.run.attempt}.{errand.visit}.{errand.tries}"
    return new_job(visit.instance, visit.run, visit.documents, job_id, visit.step.access == "write")


def hand_out(visit: Visit, errand: Errand, job: Job, **changes: object) -> Waiting:
    """The run names the job before a worker can see it, so a repeat of the step never makes a second one."""
    if job.checkout.push and not job.checkout.ref:
        raise Problem("A step with `access: write` needs a branch. Put the action `branch.name` before it.")
    storage.write_job(visit.instance, visit.run, job)
    if job.turns:
        changes |= {"last_turn": job.id, "may_write": job.checkout.push}
    _move_on(visit, errand.model_copy(update={"job": job.id}), gate=None, **changes)
    return _awaiting(visit, job.id)


def collect(visit: Visit, errand: Errand) -> Result | Waiting | None:
    """None if there is no job, or if it was cut short and another is needed."""
    if not errand.job:
        return None
    result = storage.read_result(visit.instance, visit.run, errand.job)
    if not result:
        return _awaiting(visit, errand.job)
    if result.status == "done":
        return result
    if result.status == "failed":
        raise Problem(result.problem)
    if result.status == "over_budget" and visit.step.budget_usd and spending.left_usd(visit.instance, visit.run) > 0:
        raise Problem(f"The step used up its own budget of ${visit.step.budget_usd:g}. Raise `budget_usd` for it.")
    if result.status == "model_unavailable":
        _sit_out(visit, errand, result.problem)
    retry(visit, errand)
    return None


def retry(visit: Visit, errand: Errand) -> None:
    errand.tries += 1
    errand.job = None
    _move_on(visit, errand)


def run_without_model(visit: Visit, document: str, describe: Callable[[Job], object]) -> Result | Waiting:
    errand = errand_of(visit, document)
    if answer := collect(visit, errand):
        return answer
    job = job_for(visit, errand)
    describe(job)
    return hand_out(visit, errand, job)


def _move_on(visit: Visit, errand: Errand, **changes: object) -> None:
    """Of two tries of a step at once the first decides, or the run would await one job and account for another."""

    def progress(each: Errand) -> tuple[int, int, bool]:
        return each.visit, each.tries, each.job is not None

    def record(run: Run) -> None:
        if run.errand and run.errand != errand and progress(run.errand) >= progress(errand):
            raise Transient("Another try of this step is ahead")
        run.set(errand=errand, **changes)

    visit.change(record)


def _awaiting(visit: Visit, job_id: str) -> Waiting:
    slot = lifecycle.summon(visit.instance, visit.run, job_id)
    if slot.state == "queued":
        return Waiting("queued", "Every worker is busy. This run has its place in the queue.")
    return Waiting("working", visit.step.status or f"At the step `{visit.state.step}`.")


def _sit_out(visit: Visit, errand: Errand, problem: str) -> None:
    lifecycle.dismiss(visit.instance, visit.run)
    if visit.run.subject.number:
        voice = visit.voice
        voice.post(
            visit.run.conversation, visit.key("unavailable"), voice.text("gate.model_unavailable", problem=problem)
        )
    # An outage is mostly over in a minute, and a quota only in hours.
    wait = min(_FIRST_WAIT_SECONDS * 2 ** min(errand.tries, 10), visit.run.limits.quota_wait_seconds)
    errand.not_before = time.time() + wait
