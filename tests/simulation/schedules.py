"""Who takes part in a random schedule."""

from tests.simulation.reviews import Contributor, Teacher
from tests.simulation.stories import Developer, Owner, Planner, side_by_side

CASTS = [
    *[[Developer]] * 5,
    *[[Developer, Developer]] * 2,
    *[[Planner]] * 2,
    [Owner],
    *[[Contributor]] * 3,
    *[[Teacher]] * 2,
    [Contributor, Teacher],
]


def schedule(world):
    world.until(lambda: not world.functions.retries_due, "the first sweep, before which nothing is looked for")
    side_by_side(world, [person(world).see_through for person in world.rng.choice(CASTS)])
    world.wind_down()
