"""A split as the agent proposes it, and what can be wrong with one."""

from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from graphlib import CycleError, TopologicalSorter

from pydantic import BaseModel, Field

from forgehand import diagrams
from forgehand.forges.text import one_line

MOST_PARTS = 100
# With its contracts, a part must fit an issue on the forge that takes the least.
_LONGEST_PART = 50_000


class ProposedPart(BaseModel):
    id: str = Field(description="A short name, unique in the split, such as `api-endpoint`.")
    repository: str
    title: str = Field(description="The issue's title.")
    body: str = Field(description="The issue, in Markdown, for an engineer who sees only this repository.")
    depends_on: list[str] = Field([], description="The ids of the parts that must be merged before this one begins.")


class Contract(BaseModel):
    name: str
    parts: list[str] = Field(description="The ids of the parts that provide or use it. Each gets it in its issue.")
    text: str = Field(description="The exact endpoints, shapes, names and errors, in Markdown.")


class Split(BaseModel):
    summary: str = Field(description="The feature and how it is divided, in a few sentences. Every issue repeats it.")
    parts: list[ProposedPart]
    contracts: list[Contract] = Field([], description="What the parts must agree on.")
    note: str = Field("", description="For the approver: what you assumed, and in a revision what changed and why.")

    def faults(self, repositories: Collection[str]) -> Iterator[str]:
        if not 1 <= len(self.parts) <= MOST_PARTS:
            yield f"A split has from 1 to {MOST_PARTS} parts, and this one has {len(self.parts)}."
        ids = Counter(part.id for part in self.parts)
        yield from (f"The id `{name}` is used for {count} parts." for name, count in ids.items() if count > 1)
        for part in self.parts:
            yield from self._faults_of(part, ids, repositories)
        for contract in self.contracts:
            unknown = (name for name in contract.parts if name not in ids)
            yield from (f"The contract `{contract.name}` names `{name}`, which is no part." for name in unknown)
            if not contract.parts:
                yield f"The contract `{contract.name}` names no part, so no issue would have it."
        try:
            TopologicalSorter({part.id: part.depends_on for part in self.parts}).prepare()
        except CycleError as error:
            yield f"These parts wait for each other in a cycle: {' → '.join(error.args[1])}."

    def _faults_of(self, part: ProposedPart, ids: Collection[str], repositories: Collection[str]) -> Iterator[str]:
        if part.repository not in repositories:
            yield f"`{part.id}` is in {part.repository}, which is not listed. Choose from: {', '.join(repositories)}."
        yield from (
            f"`{part.id}` depends on `{name}`, which is no part." for name in part.depends_on if name not in ids
        )
        if not (part.id.strip() and part.title.strip() and part.body.strip()):
            yield f"`{part.id}` needs an id, a title and a body."
        if len(self.summary) + len(part.body) + sum(len(c.text) for c in self.contracts_of(part.id)) > _LONGEST_PART:
            yield f"`{part.id}` has over {_LONGEST_PART:,} characters with its contracts. Shorten it or divide it."

    def contracts_of(self, part_id: str) -> list[Contract]:
        return [contract for contract in self.contracts if part_id in contract.parts]

    def in_order(self) -> list[ProposedPart]:
        """Each part after its dependencies, and otherwise as proposed."""
        graph = {part.id: part.depends_on for part in self.parts}
        depths: dict[str, int] = {}
        for name in TopologicalSorter(graph).static_order():
            depths[name] = 1 + max((depths[other] for other in graph[name]), default=0)
        return sorted(self.parts, key=lambda part: depths[part.id])


def diagram(parts: Sequence[ProposedPart]) -> str:
    nodes = {part.id: (f"{n}. {one_line(part.title, 40)}", diagrams.BOX) for n, part in enumerate(parts, 1)}
    return diagrams.flowchart(nodes, [(other, part.id, "") for part in parts for other in part.depends_on])
