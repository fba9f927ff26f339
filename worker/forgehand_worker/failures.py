"""Why a job ends early."""

from typing import Literal


class Failed(Exception):
    """The job cannot be done. The message is shown to people, and says what to do."""


class CutShort(Exception):
    """The job stops for now, with its work saved."""

    def __init__(self, status: Literal["interrupted", "over_budget", "model_unavailable"], problem: str = "") -> None:
        super().__init__(problem)
        self.status = status


class Dismissed(Exception):
    """The broker no longer knows this worker."""
