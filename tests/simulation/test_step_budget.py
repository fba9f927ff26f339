"""A step's `budget_usd`, on the library's side."""

from forgehand.jobs import Result
from tests.simulation.forge import MAINTAINER
from tests.simulation.racing import said
from tests.simulation.stories import Developer
from tests.simulation.workers import Supervisor
from tests.simulation.world import Weather, World


def test_a_step_that_uses_up_its_own_budget_fails_the_run_and_says_what_to_raise(monkeypatch):
    world, budgets = World(0, Weather()), []

    def spend(supervisor, job, *_):
        budgets.append(job.budget_usd)
        return Result(status="over_budget")

    def story(world):
        person = Developer(world)
        world.site.assign(person.issue, MAINTAINER, "smithy")
        world.until(lambda: said(person.issue, "its own budget of $0.5. Raise `budget_usd`"), "the failure")
        assert (person.run.status, budgets) == ("failed", [0.5])

    monkeypatch.setattr(world.instance.catalog.workflow("smithy-development").steps["plan"], "budget_usd", 0.5)
    monkeypatch.setattr(Supervisor, "_work", spend)
    world.play(story)
