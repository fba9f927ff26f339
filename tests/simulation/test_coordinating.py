"""What the coordinator hands out, and what it keeps to itself."""

from unittest.mock import patch

import pytest

from forgehand.config.coordinator import Coordinator
from tests.simulation.agent import PARTS
from tests.simulation.forge import MAINTAINER, Adapter
from tests.simulation.racing import said
from tests.simulation.stories import Planner
from tests.simulation.world import Weather, World

PRIVATE, INTERNAL, PUBLIC = {"private": True}, {"private": False, "internal": True}, {"private": False}


def play(story, app=PRIVATE, site=PRIVATE):
    """The story and its first part are in acme/app, and its second part in acme/site."""
    world, read = World(0, Weather(sweeps=False)), Adapter.repository
    kinds = {"acme/app": app, "acme/site": site}
    with (
        patch.dict(vars(world.instance.settings), coordinator=Coordinator(repositories=list(kinds))),
        patch.dict(PARTS[1], repository="acme/site"),
        patch.object(Adapter, "repository", lambda own, name: read(own, name).model_copy(update=kinds.get(name))),
    ):
        world.play(lambda _: story(world, Planner(world)))


@pytest.mark.parametrize("site", [PRIVATE, INTERNAL, PUBLIC])
def test_a_more_public_part_learns_nothing_of_the_story_or_of_a_private_part(site):
    def story(world, person):
        person.go_to("watch")
        first, second = person.parts
        world.site.set_state(first, MAINTAINER, "closed")
        world.until(lambda: second.assignees, "the assignment", 60)
        told = second.body + "".join(comment.text for comment in second.comments if comment.author.id == "coordinator")
        summary = first.body.partition("## The whole feature")[2].split("\n\n")[1]
        assert [words in told for words in (summary, first.title, "acme/app")] == [site is PRIVATE] * 3
        assert bool(said(person.issue, "more public than this story")) == (site is not PRIVATE)

    play(story, site=site)


def test_a_public_story_reads_no_internal_repository():
    def story(world, person):
        with patch.dict(PARTS[1], repository="acme/app"):
            person.go_to("approval")
        assert said(person.issue, "I left out 1 of")

    play(story, app=PUBLIC, site=INTERNAL)


def test_a_part_that_was_deleted_while_it_waited_is_rejected_and_the_story_goes_on():
    def story(world, person):
        person.go_to("watch")
        first, second = person.parts
        del world.site.threads[second.subject]
        world.site.set_state(first, MAINTAINER, "closed")
        world.until(lambda: said(person.issue, "was rejected"), "word of the setback", 60)
        assert person.run.open

    play(story)
