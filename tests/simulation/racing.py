"""Brings a race about on purpose. A trap holds up or breaks one call."""

from tests.simulation.stories import Developer
from tests.simulation.world import Weather, World


def played(person=Developer, **weather):
    """The sweeper is off unless asked for, so that it covers for nobody. Afterwards the run is seen to its end."""

    def decorate(race):
        def story(world):
            actor = person(world)
            race(world, actor)
            world.weather.sweeps = True
            actor.see_through(whims=0)
            world.wind_down()

        def test():
            World(0, Weather(**{"sweeps": False} | weather)).play(story)

        return test

    return decorate


def answered(world, person):
    world.until(lambda: not person.unanswered(), "an answer", 200)


def said(thread, words):
    return [comment.text for comment in thread.comments if words in comment.text]


def entries(world, person, name):
    return [entry for entry in world.instance.timeline.after(person.run.id, 0) if entry.name == name]
