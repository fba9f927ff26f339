"""What Smithy makes of CI's results, and of a description that people edit too."""

from unittest.mock import patch

import pytest

from forgehand import jobs
from forgehand.forges.values import Check
from tests.simulation.racing import answered, played, said
from tests.simulation.workers import Supervisor


def report(world, person, *checks):
    """Sets all the checks of the head, as (name, state)."""
    world.site.report(person.pull, Check(name="any", state="pending"))
    world.site.checks[world.site.head(person.pull)] = [Check(name=name, state=state) for name, state in checks]
    world.scheduler.sleep(60)


def fixes(person):
    return len(person.run.memo.get("ci_fixes", []))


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
    person.go_to("watch")
    for _ in range(6):
        report(world, person, ("test", "failed"))
    assert (person.run.step, fixes(person)) == ("ci_gate", 5)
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
