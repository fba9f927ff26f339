"""The repositories that the coordinator may split a feature across."""

from typing import Any, Literal

from forgehand.config.section import AnyCase, Section, Several


class CoordinatedRepository(Section):
    repository: str
    connector: str | None = None
    description: str = ""

    @classmethod
    def shorthand(cls, value: Any) -> Any:
        return {"repository": value} if isinstance(value, str) else value


class Coordinator(Section):
    repositories: Several[CoordinatedRepository] = []
    release_on: AnyCase[Literal["merged", "ready"]] = "merged"
