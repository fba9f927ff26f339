"""Races in the Architect's reviews and lessons."""

from unittest.mock import patch

import pytest

from forgehand.posting.voice import Voice
from forgehand.runs import takeover
from tests.simulation.forge import MAINTAINER
from tests.simulation.racing import answered, played, said
from tests.simulation.referee import Violation
from tests.simulation.reviews import Contributor, Teacher
from tests.simulation.world import Weather, World


@played(Contributor)
def test_a_review_whose_answer_was_lost_is_not_posted_again(world, person):
    world.functions.trap("step", "review", "answer lost")
    world.functions.trap("step", "reply", "crash after")
    person.go_to("watch")
    person.reply()
    answered(world, person)
    assert len(person.reviews) == len(said(person.pull, "finding-")) == len(said(person.pull, "answer-")) == 1


def test_the_referee_catches_a_review_that_is_posted_without_looking():
    def story(world):
        world.functions.trap("step", "review", "crash after")
        Contributor(world).go_to("watch")
        world.referee.nothing_is_doubled()

    with patch.object(Voice, "posted", return_value=None), pytest.raises(Violation, match="was made twice"):
        World(0, Weather()).play(story)


@played(Contributor)
def test_a_request_and_a_reply_that_follow_a_reopening_are_not_lost_with_the_run(world, person):
    person.go_to("watch")
    person.operate("take over", takeover.take)
    person.reopen()
    person.push()
    person.ask()
    person.reply()
    world.scheduler.sleep(100)
    person.operate("release", takeover.release)
    answered(world, person)
    assert (person.run.attempt, len(person.reviews)) == (2, 2)


@played(Contributor)
def test_a_review_that_found_the_pull_request_closed_does_not_use_up_a_later_request(world, person):
    slow = world.functions.trap("step", "read pull", 5)
    person.ask()
    slow.wait()
    world.weather.drops = 1
    person.close()
    world.scheduler.sleep(5.1)
    person.reopen()
    person.push()
    person.ask()
    world.scheduler.sleep(60)
    world.weather.drops = 0
    person.intrude()
    answered(world, person)


@played(Contributor)
def test_a_closing_that_reaches_the_old_attempt_after_a_restart_ends_the_new_one(world, person):
    person.go_to("watch")
    stale = world.functions.trap("router", "read history", 10)
    person.intrude()
    stale.wait()
    person.cancel()
    world.scheduler.sleep(2)
    starting = world.functions.trap("router", "query entry", 20)
    person.ask()
    starting.wait()
    person.close()
    world.until(lambda: (person.run.attempt, person.run.status) == (2, "done"), "the end", 100)


@played(Contributor)
def test_a_closing_from_before_a_restart_that_is_written_late_does_not_end_the_new_attempt(world, person):
    person.go_to("watch")
    slow = world.functions.trap("router", "transact seen", 10)
    world.weather.drops = 1
    person.reopen()
    world.weather.drops = 0
    person.intrude()
    slow.wait()
    person.cancel()
    world.scheduler.sleep(2)
    person.ask()
    world.scheduler.sleep(60)
    assert (person.run.attempt, person.run.step) == (2, "watch")


def test_a_review_of_a_closed_pull_request_ends_its_run():
    def story(world):
        person = Contributor(world)
        person.close()
        world.site.comment(person.pull, MAINTAINER, "@architect please review")
        world.until(lambda: person.run and person.run.status == "done", "the end", 60)
        assert len(person.reviews) == 1

    World(0, Weather()).play(story)


@played(Teacher)
def test_what_happens_to_the_teaching_pull_request_is_not_taken_for_news_of_the_lesson(world, person):
    slow = world.functions.trap("step", "put run", 10)
    person.close()
    slow.wait()
    person.reopen()
    person.chat_on()
    person.merge()
    world.until(lambda: person.lesson, "a lesson", 100)
    world.scheduler.sleep(60)
    assert person.run.step == "watch" and not person.said_by_architect()


@played(Teacher)
def test_a_router_that_renews_a_dropped_subscription_brings_the_lesson_no_comments(world, person):
    world.functions.trap("step", "put run", 70)
    person.merge()
    world.scheduler.sleep(65)
    world.functions.trap("router", "put topic", 20)
    person.intrude()
    world.scheduler.sleep(60)
    person.chat_on()
    world.scheduler.sleep(60)
    assert person.run.step == "watch" and not person.said_by_architect()


@played(Teacher)
def test_a_lesson_that_is_turned_down_before_its_step_has_recorded_it_is_not_proposed_again(world, person):
    world.functions.trap("step", "open pull", "crash after")
    person.merge()
    world.until(lambda: person.lesson)
    world.site.set_state(person.lesson, MAINTAINER, "closed")
    world.until(lambda: not person.run.open, "the end", 100)
    assert len(world.site.threads) == 2


@played(Teacher)
def test_no_review_of_a_lesson_is_requested_after_a_cancel(world, person):
    person.merge()
    world.functions.trap("step", "open pull", 0.01).wait()
    world.functions.trap("step", "put topic", 10).wait()
    person.cancel()
    world.scheduler.sleep(30)
    assert not world.functions.calls["step", "request review"]
