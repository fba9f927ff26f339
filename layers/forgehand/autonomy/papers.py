"""The documents of an autonomous run, as values."""

from functools import cached_property
from typing import TypeVar

from pydantic import BaseModel

from forgehand.autonomy.consensus import Tally
from forgehand.autonomy.roles import Seat
from forgehand.autonomy.tickets import Ticket
from forgehand.autonomy.verdicts import Verdict
from forgehand.config.projects import Autonomous
from forgehand.runs.documents import Documents
from forgehand.subjects import Subject

M = TypeVar("M", bound=BaseModel)


class Papers:
    """Those that no step has made yet are empty."""

    def __init__(self, documents: Documents) -> None:
        self._documents = documents

    @property
    def settings(self) -> Autonomous:
        return Autonomous.model_validate({name: self._documents["project"][name] for name in Autonomous.model_fields})

    @property
    def tracker(self) -> Subject:
        return Subject(*self._documents["project"]["tracker"])

    @cached_property
    def tickets(self) -> list[Ticket]:
        return self._listed("history", "tickets", Ticket)

    @cached_property
    def seats(self) -> list[Seat]:
        return self._listed("panel", "seats", Seat)

    @property
    def seated(self) -> list[Seat]:
        return [seat for seat in self.seats if seat.seated]

    @cached_property
    def tally(self) -> Tally:
        return Tally.model_validate(self._documents["tally"]) if "tally" in self._documents else Tally()

    @property
    def verdicts(self) -> list[Verdict]:
        return self._listed("verdicts", "verdicts", Verdict)

    def _listed(self, document: str, field: str, model: type[M]) -> list[M]:
        return [*map(model.model_validate, self._documents[document][field])] if document in self._documents else []
