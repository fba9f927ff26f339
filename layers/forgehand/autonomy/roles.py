"""The specialist roles, each a Markdown file, and which of them take part in a run."""

import re
from collections.abc import Mapping
from typing import Literal

from pydantic import BaseModel

from forgehand.config.projects import AUTO, role_name
from forgehand.config.reading import ConfigError, read, suggest
from forgehand.config.section import AnyCase, Section, Several

FOLDER = "roles/autonomous/"
MOST_ROLES = 8
Signal = Literal["history", "interface", "security"]

_FRONT_MATTER = re.compile(r"\A\s*(---[ \t]*\r?\n(?:.*?\n)??)---[ \t]*(?:\r?\n|\Z)", re.DOTALL)
_FEWEST_ROLES = 2
_ENOUGH_TO_JUDGE = 5
_POOR_RATE = 0.2
_ANOTHER_CHANCE_EVERY = 4


class Traits(Section):
    needs: Several[AnyCase[Signal]] = []
    """Triage seats the role only if the project has one of these."""
    security: bool = False
    """The role is shown the scanners' findings, and its own are not published."""


class Role(Traits):
    name: str
    text: str


class Standing(BaseModel):
    """What people did with the tickets that a role proposed."""

    accepted: int = 0
    dismissed: int = 0
    untouched: int = 0

    @property
    def decided(self) -> int:
        return self.accepted + self.dismissed

    @property
    def rate(self) -> float:
        """Starts at a half, and takes a few tickets to move."""
        return (self.accepted + 1) / (self.decided + 2)


class Seat(BaseModel):
    role: str
    seated: bool
    why: Literal["listed", "relevant", "no_signal", "often_dismissed", "another_chance", "no_room"]
    needs: list[Signal] = []
    security: bool = False


def roles_in(prompts: Mapping[str, str]) -> dict[str, Role]:
    """A file with no text takes its role away."""
    found = {role.name: role for role in (_parse(p, text) for p, text in prompts.items() if p.startswith(FOLDER))}
    return {name: role for name, role in sorted(found.items()) if role.text}


def check_listed(wanted: list[str], roles: Mapping[str, Role], where: str) -> None:
    if unknown := [name for name in wanted if name != AUTO and name not in roles]:
        raise ConfigError(f"{where}: there is no role {unknown[0]}. {suggest(unknown[0], list(roles))}")
    if not roles:
        raise ConfigError(f"{where}: there are no roles. Add a file to {FOLDER}.")


def triage(
    roles: Mapping[str, Role], wanted: list[str], signals: set[Signal], standings: Mapping[str, Standing], runs: int
) -> list[Seat]:
    """`runs` is how many the project has had. The best accepted roles are seated first."""
    if wanted != [AUTO]:
        return [Seat(role=name, seated=True, why="listed", security=roles[name].security) for name in wanted]
    seats: list[Seat] = []
    for role in sorted(roles.values(), key=lambda role: -standings.get(role.name, Standing()).rate):
        standing, taken = standings.get(role.name, Standing()), sum(seat.seated for seat in seats)
        seat = Seat(role=role.name, seated=True, why="relevant", needs=role.needs, security=role.security)
        if role.needs and signals.isdisjoint(role.needs):
            seat.seated, seat.why = False, "no_signal"
        elif taken == MOST_ROLES:
            seat.seated, seat.why = False, "no_room"
        elif taken >= _FEWEST_ROLES and _often_dismissed(standing):
            seat.seated = runs % _ANOTHER_CHANCE_EVERY == 0
            seat.why = "another_chance" if seat.seated else "often_dismissed"
        seats.append(seat)
    return seats


def _often_dismissed(standing: Standing) -> bool:
    return standing.decided >= _ENOUGH_TO_JUDGE and standing.accepted / standing.decided < _POOR_RATE


def _parse(path: str, text: str) -> Role:
    name = role_name(path.removeprefix(FOLDER).rpartition(".")[0])
    if not re.fullmatch(r"[a-z0-9-]{1,40}", name) or name == AUTO:
        raise ConfigError(f"{path}: a role's name has up to 40 letters, digits and hyphens. Rename the file.")
    front = _FRONT_MATTER.match(text)
    traits = read(path, front[1].encode(), Traits) if front else Traits()
    return Role(name=name, text=text[front.end() if front else 0 :], **traits.model_dump())
