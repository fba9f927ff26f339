"""Races in starting, retiring and replacing a run's worker."""

from unittest.mock import patch

import pytest

from forgehand.workers import broker
from forgehand.workers.slot import slot_of
from tests.simulation.racing import answered, entries, played, said
from tests.simulation.referee import Violation
from tests.simulation.stories import Developer
from tests.simulation.world import Weather, World


@played(idle_seconds=20)
def test_a_job_that_comes_as_the_worker_retires_is_done(world, person):
    person.go_to("approval")
    world.until(lambda: slot_of(world.instance, person.run.id).state == "live")
    world.functions.trap("broker", "get fleet", 0.01).wait()
    world.scheduler.sleep(10)
    for _ in range(4):
        world.functions.trap("broker", "put worker", 3).wait(60)
        person.remark()
        answered(world, person)


@pytest.mark.parametrize("ending", [Developer.cancel, Developer.restart])
def test_a_worker_whose_attempt_ends_while_it_waits_for_a_job_is_given_none(ending):
    @played(idle_seconds=300)
    def race(world, person):
        person.go_to("approval")
        person.remark()
        world.functions.trap("step", "put worker", 0.01).wait()
        world.functions.trap("broker", "get run", 15).wait()
        with patch.object(world.ecs, "stop_task"), patch.object(world.referee, "job_taken") as taken:
            [worker] = world.ecs.running()
            ending(person)
            world.until(lambda: worker.stopped)
        assert worker not in [call.args[0] for call in taken.call_args_list]

    race()


@played(reports=(0, 0))
def test_a_result_that_is_overtaken_by_a_restart_is_not_filed_under_the_new_attempt(world, person):
    slow = world.functions.trap("broker", "put run", 15)
    person.restart()
    slow.wait()
    person.restart()
    world.scheduler.sleep(60)
    finished = [(entry.attempt, entry.data["job"][0]) for entry in entries(world, person, "job.finished")]
    assert finished == [(2, "2")]


@played(sweeps=True, reports=(3, 3))
def test_a_silent_worker_is_replaced_and_fenced(world, person):
    person.go_to("approval")
    person.approve()
    [silent] = world.until(lambda: [task for task in world.ecs.running() if task.job])
    world.functions.trap("sweeper", "stop task", "throttled")
    silent.frozen_for = 200
    person.go_to("watch")
    head = world.site.head(person.pull)
    world.scheduler.sleep(200)
    assert silent.stopped and world.site.head(person.pull) == head and len(entries(world, person, "worker.lost")) == 1


@played(reports=(20, 20))
def test_a_late_answer_to_a_dismissed_worker_does_not_count_against_its_successor(world, person):
    world.functions.trap("step", "put worker", "throttled", skip=2)
    slow = world.functions.trap("broker", "query wait", 25)
    person.restart()
    slow.wait()
    person.restart()
    person.go_to("approval")
    assert [task.generation for task in world.ecs.tasks.values()] == [1, 2]


@played(reports=(20, 20))
def test_a_worker_that_outlives_its_replacement_is_turned_away(world, person):
    person.restart()
    [silent] = world.until(lambda: [task for task in world.ecs.running() if task.job])
    silent.frozen_for = 150
    world.scheduler.sleep(135)
    with patch.object(world.ecs, "stop_task"):
        world.sweep()
        world.until(lambda: silent.stopped)
    assert silent.stopped == "it exited" and len(world.ecs.tasks) == 2


def test_the_referee_catches_a_broker_that_serves_both():
    def unfenced(instance, authorization):
        run_id = authorization.removeprefix("Bearer ").partition("-")[0]
        return broker.Caller(instance, instance.runs.get(run_id), slot_of(instance, run_id))

    with patch.object(broker, "identify", unfenced), pytest.raises(Violation, match="two live workers"):
        test_a_worker_that_outlives_its_replacement_is_turned_away()


@pytest.mark.parametrize("refusal", ["capacity", "quota"])
def test_a_run_waits_visibly_while_fargate_has_no_room(refusal):
    def story(world):
        person = Developer(world)
        person.restart()
        world.scheduler.sleep(3600)
        assert person.run.status == "queued" and said(person.issue, "**Queued.**") and not world.ecs.tasks
        world.weather.no_room = 0
        world.until(lambda: said(person.issue, "## Plan"), "a plan", 100)

    world = World(0, Weather(no_room=1))
    world.ecs.refusals = [refusal]
    world.play(story)
