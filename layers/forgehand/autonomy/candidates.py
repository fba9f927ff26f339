"""Pools what the roles proposed, without what has no evidence or was said before."""

from collections.abc import Mapping
from typing import Literal

from pydantic import BaseModel, Field

from forgehand.autonomy.likeness import alike
from forgehand.autonomy.tickets import Ticket, repeated_by


class Finding(BaseModel):
    title: str = Field(pattern=r"\S", description="What should change, in one sentence. It is the ticket's title.")
    reasoning: str = Field(
        pattern=r"\S", description="In Markdown: what you saw and where, what it costs the project, and what to do."
    )
    confidence: float = Field(ge=1, le=10, description="How sure you are that it is real and worth doing now.")
    paths: list[str] = Field([], description="The files that show it, from the repository's root. All must exist.")
    acceptance_criteria: list[str] = Field([], description="Statements that can be checked once the work is done.")
    security: bool = Field(False, description="True if publishing this would help an attacker.")


class Candidate(Finding):
    id: str
    proposers: list[str]


class Dropped(BaseModel):
    title: str
    proposers: list[str]
    why: Literal["missing_file", "repeats", "same_as"]
    detail: str
    """The file, the earlier ticket's number, or the other candidate."""


class Pool(BaseModel):
    candidates: list[Candidate] = []
    dropped: list[Dropped] = []

    def drop(self, candidate: Candidate, why: Literal["missing_file", "repeats", "same_as"], detail: object) -> None:
        self.candidates = [other for other in self.candidates if other is not candidate]
        self.dropped.append(Dropped(title=candidate.title, proposers=candidate.proposers, why=why, detail=str(detail)))


def pool(proposals: Mapping[str, list[Finding]], existing: Mapping[str, str], tickets: list[Ticket]) -> Pool:
    """`existing` has the cited paths that exist, each as the repository spells it."""
    pooled = Pool()
    by_role = ((role, finding) for role, findings in proposals.items() for finding in findings)
    for role, finding in sorted(by_role, key=lambda pair: -pair[1].confidence):
        candidate = Candidate(id=f"c{len(pooled.candidates) + 1}", proposers=[role], **finding.model_dump())
        candidate.paths = list(dict.fromkeys(existing.get(path, path) for path in finding.paths))
        if missing := [path for path in finding.paths if path not in existing]:
            pooled.drop(candidate, "missing_file", missing[0])
        elif ticket := repeated_by(candidate, tickets):
            pooled.drop(candidate, "repeats", ticket.number)
        elif twin := next((other for other in pooled.candidates if alike(other, candidate)), None):
            absorb(twin, candidate)
        else:
            pooled.candidates.append(candidate)
    return pooled


def absorb(kept: Candidate, twin: Candidate) -> None:
    kept.proposers = list(dict.fromkeys(kept.proposers + twin.proposers))
    kept.paths = list(dict.fromkeys(kept.paths + twin.paths))
    kept.acceptance_criteria = kept.acceptance_criteria or twin.acceptance_criteria
    kept.security |= twin.security
