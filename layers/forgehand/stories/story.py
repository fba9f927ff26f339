"""An approved split. It outlives the attempt, so that a story that is assigned again files nothing twice."""

from typing import Literal

from pydantic import BaseModel

from forgehand.forges.values import Visibility
from forgehand.instance import Instance
from forgehand.runs.run import Run
from forgehand.subjects import Subject

State = Literal["blocked", "working", "needs_you", "in_review", "ready", "delivered", "cancelled", "failed", "rejected"]
STUCK = ("cancelled", "failed", "rejected")


class Part(Visibility):
    id: str
    connector: str
    repository: str
    exposed: bool = False
    """More people can read it than can read the story."""
    title: str
    depends_on: list[str]
    issue: Subject | None = None
    url: str = ""
    state: State = "blocked"
    """`blocked` until it is handed out."""
    run: str | None = None
    attempt: int = 0
    pull: Subject | None = None
    pull_url: str = ""
    reported: str = ""
    """The last setback that the story was told of."""

    @property
    def setback(self) -> str:
        return f"{self.id}/{self.attempt}/{self.state}" if self.state in STUCK else ""


class Story(BaseModel):
    version: int = 1
    attempt: int
    revision: int
    """The attempt, and the revision of its split, that were approved."""
    parts: list[Part]
    """Each after its dependencies."""
    heard: int | None = None
    """The place in the timeline up to which the parts' states are true. None if all must be looked at."""
    checklist: str | None = None
    """The comment's id."""
    shown: str = ""
    finished: bool = False

    @property
    def over(self) -> bool:
        return all(part.state in ("delivered", "rejected") for part in self.parts)

    def dependencies(self, part: Part) -> list[Part]:
        return [other for other in self.parts if other.id in part.depends_on]

    def nameable(self, part: Part) -> list[Part]:
        """The dependencies that its readers could also find named on the story, or read themselves."""
        return [other for other in self.dependencies(part) if not (part.exposed and part.is_more_public_than(other))]

    def awaited_by(self, part: Part, release_on: str) -> list[Part]:
        enough = ("delivered", "ready") if release_on == "ready" else ("delivered",)
        return [other for other in self.dependencies(part) if other.state not in enough]


def find_story(instance: Instance, run: Run) -> Story | None:
    stored = instance.aws.bucket.read(_key(run))
    return Story.model_validate(stored) if stored else None


def save_story(instance: Instance, run: Run, story: Story) -> None:
    instance.aws.bucket.write(_key(run), story.model_dump())


def _key(run: Run) -> str:
    return f"runs/{run.id}/story"
