"""What Smithy makes of CI's results, and of a description that people edit too."""

import time
from unittest.mock import patch

import pytest

from forgehand import jobs
from forgehand.forges.values import Check
from forgehand.receiving.hints import Hint
from forgehand.runs import takeover
from tests.simulation.forge import MAINTAINER, Adapter
from tests.simulation.racing import answered, played, said
from tests.simulation.referee import LABEL
from tests.simulation.workers import Supervisor


def report(world, person, *checks):
    """Sets all the checks of the head, as (name, state)."""
    world.site.report(person.pull, Check(name="any", state="pending"))
    world.site.checks[world.site.head(person.pull)] = [Check(name=name, state=state) for name, state in checks]
    world.scheduler.sleep(60)


def fixes(person):
    return len(person.run.memo.get("ci_fixes", []))


def give_up(world, person):
    person.go_to("watch")
    for _ in range(6):
        report(world, person, ("test", "failed"))
    assert (person.run.step, fixes(person)) == ("ci_gate", 5)


def verifying(passed):
    work, ran = Supervisor._work, [jobs.Ran(command="make test", passed=passed, output="1 failed, @you")]
    return patch.object(Supervisor, "_work", lambda *given: work(*given).model_copy(update={"ran": ran}))


@played()
def test_a_check_that_fails_later_on_the_same_head_gets_its_own_attempt(world, person):
    person.go_to("watch")
    with patch.object(world.site, "push"):
        report(world, person, ("flaky", "failed"), ("test", "pending"))
        report(world, person, ("flaky", "failed"), ("test", "pending"))
        assert fixes(person) == 1
        report(world, person, ("flaky", "failed"), ("test", "failed"))
        assert fixes(person) == 2
    world.site.checks.clear()


@played()
def test_a_green_head_starts_the_count_again_though_two_checks_share_a_name(world, person):
    person.go_to("watch")
    report(world, person, ("test", "failed"))
    report(world, person, ("lint", "passed"))
    assert fixes(person) == 1
    report(world, person, ("test", "passed"), ("test", "passed"))
    assert fixes(person) == 0
    world.site.checks.clear()


@played()
def test_only_a_persons_comment_buys_more_attempts_to_fix_ci(world, person):
    give_up(world, person)
    world.site.comment(person.pull, "coordinator", "CI is red.")
    world.scheduler.sleep(60)
    report(world, person, ("test", "failed"))
    assert (person.run.step, fixes(person)) == ("ci_gate", 5)
    person.review()
    answered(world, person)
    assert fixes(person) == 0


@pytest.mark.parametrize("keeps_checks", [True, False])
def test_a_persons_edit_of_the_description_outlasts_new_results(keeps_checks):
    @played()
    def story(world, person):
        with verifying(passed=False):
            person.go_to("watch")
        pull = person.pull
        closes, _, rest = pull.body.partition("\n")
        pull.body = f"{closes}\nDeploy the API first.\r\n" + (rest.replace("\n", "\r\n") if keeps_checks else "")
        with verifying(passed=True):
            person.review()
            answered(world, person)
            world.scheduler.sleep(10)
        assert "Deploy the API first." in pull.body and "failed" not in pull.body
        assert ("✅ `make test`" in pull.body, len(said(pull, "✅ `make test`"))) == (keeps_checks, not keeps_checks)

    story()


def push_to_base(world, person):
    subject = person.pull.subject
    world.site.push(subject.repository, "main", MAINTAINER, {"theirs": "1"})
    world.route({"detail": Hint("branch.pushed", subject, "push", time.time(), topic="branch/main").to_detail()})


@played()
def test_a_rerun_that_turns_green_ends_the_wait_at_the_ci_gate(world, person):
    give_up(world, person)
    report(world, person, ("test", "passed"))
    assert (person.run.step, fixes(person)) == ("watch", 0)
    world.site.checks.clear()


@played()
def test_a_new_conflict_is_resolved_from_the_ci_gate(world, person):
    give_up(world, person)
    with patch.object(Adapter, "may_conflict", side_effect=[True, *[False] * 9]):
        push_to_base(world, person)
        world.until(lambda: "resolve_conflict" in person.run.trail, "the merge", 60)
        world.scheduler.sleep(60)
    world.site.checks.clear()


@played()
def test_news_that_changes_nothing_neither_repeats_the_ci_gates_question_nor_voids_its_answer(world, person):
    give_up(world, person)
    report(world, person, ("test", "failed"), ("slow", "failed"))
    assert person.run.step == "ci_gate"
    person.operate("take over", takeover.take)
    push_to_base(world, person)
    world.scheduler.sleep(5)
    world.site.label(person.pull, MAINTAINER, LABEL)
    person.operate("release", takeover.release)
    world.scheduler.sleep(60)
    assert (len(said(person.pull, "CI still fails")), fixes(person)) == (1, 1)


@played()
def test_the_ci_gate_asks_again_once_the_run_has_waited_elsewhere(world, person):
    give_up(world, person)
    report(world, person, ("test", "pending"))
    world.site.label(person.pull, MAINTAINER, LABEL)
    report(world, person, ("test", "failed"))
    assert (person.run.step, len(said(person.pull, "CI still fails")), person.pull.labels) == ("ci_gate", 2, [])
    report(world, person, ("test", "passed"))
    world.site.checks.clear()


@played()
def test_a_pipeline_that_could_not_start_is_green_once_its_jobs_are(world, person):
    person.go_to("watch")
    report(world, person, ("pipeline", "failed"))
    report(world, person, ("another system's", "passed"))
    assert fixes(person) == 1
    world.site.report(person.pull, Check(name="test", state="passed", part_of="pipeline"))
    world.scheduler.sleep(60)
    assert fixes(person) == 0
    world.site.checks.clear()


@played()
def test_a_comment_behind_other_news_at_the_ci_gate_buys_more_attempts_too(world, person):
    give_up(world, person)
    person.operate("take over", takeover.take)
    push_to_base(world, person)
    world.scheduler.sleep(5)
    person.review()
    world.scheduler.sleep(5)
    person.operate("release", takeover.release)
    answered(world, person)
    assert fixes(person) == 0


@played()
def test_a_ci_gate_that_was_stored_without_what_it_shows_is_not_asked_again(world, person):
    give_up(world, person)
    world.instance.runs.change(person.run.id, lambda run: setattr(run.gate, "shows", None))
    push_to_base(world, person)
    world.scheduler.sleep(60)
    assert (person.run.step, len(said(person.pull, "CI still fails"))) == ("ci_gate", 1)
    report(world, person, ("test", "passed"))
    world.site.checks.clear()
