"""How a call to a forge fails."""

from forgehand.errors import Problem, Transient


class ForgeError(Problem):
    """The forge refused a request."""

    def __init__(self, message: str, status: int = 0) -> None:
        super().__init__(message)
        self.status = status


class NotFound(ForgeError):
    """The object does not exist, or the actor may not see it."""


class Conflict(ForgeError):
    """The request does not fit the object's state."""


class ForgeUnavailable(Transient):
    """The forge cannot be reached, has failed, or asks us to wait."""
