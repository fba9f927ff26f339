"""Counts the roles' rankings. No model is asked whether they agree."""

from collections import Counter
from collections.abc import Mapping
from statistics import fmean
from typing import Literal

from pydantic import BaseModel, Field

from forgehand.autonomy.candidates import Candidate, Pool, absorb

TOP = 3
Priority = Literal["high", "medium", "low"]


class Vote(BaseModel):
    id: str = Field(description="The candidate.")
    confidence: float = Field(ge=1, le=10, description="How sure you are that it is real and worth doing now.")
    reason: str = Field(description="Why it has this place, in a sentence or two.")
    repeats: int | None = Field(None, description="The open or dismissed ticket that already asks for this, if any.")
    same_as: str | None = Field(None, description="Another candidate that asks for the same change, if any.")
    security: bool = Field(False, description="True if publishing this would help an attacker.")


Ballots = dict[str, list[Vote]]
"""By role, best first."""


class Agreed(Candidate):
    """Its `confidence` is the mean of the roles'."""

    reasons: dict[str, str]
    ranks: dict[str, int]
    agreement: float
    priority: Priority


class Tally(Pool):
    rounds: list[Ballots] = []
    """Each with only the candidates that were left after it."""
    agreed: list[Agreed] | None = None
    """None while there is no consensus."""


def count(pool: Pool, rounds: list[Ballots], rates: Mapping[str, float]) -> Tally:
    """`rates` are the roles' acceptance rates, which settle a tie."""
    tally = Tally.model_validate(pool.model_dump())
    for ballots in rounds:
        merged = _merge_twins(tally, ballots)
        _heed_remarks(tally, ballots, merged)
        left = {candidate.id for candidate in tally.candidates}
        tally.rounds.append({role: _counted(votes, merged, left) for role, votes in ballots.items()})
    if not tally.candidates:
        tally.agreed = []
    elif tally.rounds:
        tally.agreed = _consensus(tally.candidates, tally.rounds[-1], rates)
    return tally


def priority(confidence: float, agreement: float) -> Priority:
    score = confidence * agreement
    return "high" if score >= 8 else "medium" if score >= 6 else "low"


def _heed_remarks(tally: Tally, ballots: Ballots, merged: Mapping[str, str]) -> None:
    """One role's word is enough: a lost finding costs less than a repeated or a leaked one."""
    for candidate in tally.candidates:
        votes = [vote for ballot in ballots.values() for vote in ballot if merged.get(vote.id, vote.id) == candidate.id]
        candidate.security |= any(vote.security for vote in votes)
        if ticket := next((vote.repeats for vote in votes if vote.repeats), None):
            tally.drop(candidate, "repeats", ticket)


def _merge_twins(tally: Tally, ballots: Ballots) -> dict[str, str]:
    """Where half of the roles call two candidates the same. Gives the candidate that each merged one went into."""
    by_id = {candidate.id: candidate for candidate in tally.candidates}
    said: Counter[frozenset[str]] = Counter()
    for votes in ballots.values():
        said.update({frozenset((v.id, v.same_as)) for v in votes if v.id in by_id and v.same_as in by_id})
    merged: dict[str, str] = {}
    for pair in sorted(sorted(pair) for pair, roles in said.items() if 2 * roles >= len(ballots)):
        kept, *twins = (c for c in tally.candidates if c.id in {merged.get(name, name) for name in pair})
        for twin in twins:
            absorb(kept, twin)
            tally.drop(twin, "same_as", kept.id)
            merged = {old: kept.id if new == twin.id else new for old, new in merged.items()} | {twin.id: kept.id}
    return merged


def _counted(votes: list[Vote], merged: Mapping[str, str], left: set[str]) -> list[Vote]:
    first: dict[str, Vote] = {}
    for vote in votes:
        if (name := merged.get(vote.id, vote.id)) in left:
            first.setdefault(name, vote.model_copy(update={"id": name}))
    return list(first.values())


def _consensus(candidates: list[Candidate], ballots: Ballots, rates: Mapping[str, float]) -> list[Agreed] | None:
    tops = {frozenset(vote.id for vote in votes[:TOP]) for votes in ballots.values()}
    if len(tops) > 1 or len(top := tops.pop()) < min(TOP, len(candidates)):
        return None

    def place(agreed: Agreed) -> tuple[float, ...]:
        return sum(agreed.ranks.values()), -max(rates.get(role, 0.5) for role in agreed.proposers), -agreed.confidence

    return sorted((_agreed(candidate, ballots) for candidate in candidates if candidate.id in top), key=place)


def _agreed(candidate: Candidate, ballots: Ballots) -> Agreed:
    ranks = {role: [vote.id for vote in votes].index(candidate.id) + 1 for role, votes in ballots.items()}
    votes = {role: ballots[role][rank - 1] for role, rank in ranks.items()}
    confidence = round(fmean(vote.confidence for vote in votes.values()), 2)
    agreement = 1 - (max(ranks.values()) - min(ranks.values())) / 4
    return Agreed(
        **candidate.model_dump() | {"confidence": confidence},
        reasons={role: vote.reason for role, vote in votes.items()},
        ranks=ranks,
        agreement=agreement,
        priority=priority(confidence, agreement),
    )
