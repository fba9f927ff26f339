"""What a role thinks that the project needs."""

from typing import Any

from pydantic import BaseModel, Field

from forgehand.autonomy.candidates import Finding
from forgehand.autonomy.turns import ReturnsFromPanel
from forgehand.steps.visit import Visit

_MOST_FINDINGS = 5
_MOST_PATHS = 20


class Findings(BaseModel):
    findings: list[Finding] = Field(description=f"At most {_MOST_FINDINGS}. None at all is a good answer too.")


class ReturnsFindings(ReturnsFromPanel):
    model = Findings

    def document(self, visit: Visit, answers: list[Any]) -> dict[str, Any]:
        findings = [
            finding.model_dump() | {"role": role, "paths": finding.paths[:_MOST_PATHS]}
            for role, answer in self.by_role(visit, answers).items()
            for finding in sorted(answer.findings, key=lambda finding: -finding.confidence)[:_MOST_FINDINGS]
        ]
        return {"findings": findings, "paths": sorted({path for finding in findings for path in finding["paths"]})}


RETURNS = ReturnsFindings()
