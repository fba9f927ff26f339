"""Races in handing out, replacing and stopping spare workers."""

from unittest.mock import patch

import pytest

from forgehand.workers import spares
from forgehand.workers.spares import pool_of
from tests.simulation.functions import current
from tests.simulation.racing import entries, played, said
from tests.simulation.referee import Violation
from tests.simulation.stories import Developer

FOR_GOOD = 10**7


@played(spares=1)
def test_of_two_runs_that_want_the_last_spare_one_gets_it_and_the_other_a_task_of_its_own(world, person):
    [spare], other = world.ecs.waiting(), Developer(world)
    slow = world.functions.trap("step", "put spares", 5)
    person.restart()
    slow.wait()
    other.go_to("approval")
    person.go_to("approval")
    assert [task.run for task in world.ecs.tasks.values()] == [other.run.id, person.run.id] and spare.stopped
    other.see_through(whims=0)


def test_the_referee_catches_a_spare_that_is_given_to_both():
    def without_a_condition(instance, edit):
        edit(pool := pool_of(instance))
        instance.table.put(("fleet", "spares"), pool)
        return pool

    with patch.object(spares, "_change", without_a_condition), pytest.raises(Violation, match="given to two runs"):
        test_of_two_runs_that_want_the_last_spare_one_gets_it_and_the_other_a_task_of_its_own()


@played(spares=2)
def test_a_start_whose_write_is_repeated_takes_one_spare(world, person):
    def write_twice(**request):
        """As boto3 does when an answer is lost. Another writer comes in between."""
        if (current().function, request["Item"]["sk"]["S"]) == ("step", "spares"):
            world.dynamodb.put_item = write
            write(**request)
            world.instance.table.put(("fleet", "spares"), pool_of(world.instance))
        write(**request)

    write, world.dynamodb.put_item = world.dynamodb.put_item, write_twice
    person.go_to("approval")
    assert len(world.ecs.waiting()) == 1 and not entries(world, person, "worker.lost")


@played(spares=1, sweeps=True)
def test_a_spare_that_hangs_is_stopped_after_hours(world, person):
    [spare] = world.ecs.waiting()
    spare.frozen_for = FOR_GOOD
    world.want_spares(False)
    world.until(lambda: spare.stopped, "the spare to be stopped", 100)


@played(spares=1, sweeps=True, reports=(20, 20))
def test_a_spare_that_hangs_at_work_is_stopped_though_nobody_recorded_its_task(world, person):
    [spare] = world.ecs.waiting()
    world.functions.trap("step", "put spares", "crash after")
    person.restart()
    world.until(lambda: spare.job)
    spare.frozen_for = FOR_GOOD
    person.go_to("approval")
    assert spare.stopped == "No run wants it"


@played(spares=1, sweeps=True, idle_seconds=1000)
def test_a_spare_is_left_to_its_run_for_as_long_as_that_wants_it(world, person):
    [spare] = world.ecs.waiting()
    world.functions.trap("step", "put spares", "crash after")
    person.go_to("approval")
    world.want_spares(False)
    world.scheduler.sleep(900)
    assert world.ecs.running() == [spare]


@played(spares=1, sweeps=True)
def test_a_run_that_is_given_a_dead_spare_gets_another_worker(world, person):
    person.kill_worker()
    person.restart()
    world.until(lambda: said(person.issue, "## Plan"), "a plan", 100)
    assert len(entries(world, person, "worker.lost")) == 1


@played(spares=1, sweeps=True, idle_seconds=1000)
def test_a_spare_that_a_run_holds_is_no_orphan_though_the_pool_has_forgotten_it(world, person):
    [spare] = world.ecs.waiting()
    person.go_to("approval")
    world.want_spares(False)
    world.instance.table.delete(("fleet", "spares"))
    world.scheduler.sleep(130)
    assert world.ecs.running() == [spare]
