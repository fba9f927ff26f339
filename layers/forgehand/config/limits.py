"""What a run may spend before a person has to look."""

from pydantic import Field

from forgehand.config.section import Section


class Limits(Section):
    run_usd: float = Field(25, gt=0)
    repository_month_usd: float = Field(500, gt=0)
    turn_seconds: int = Field(3600, gt=0)
    stall_seconds: int = Field(180, gt=0)
    unattended_turns: int = Field(12, gt=0)
    ci_fixes: int = Field(5, ge=0)
    quota_wait_seconds: int = Field(900, gt=0)
    takeover_seconds: int = Field(120, gt=0, le=86400)

    def lowered_to(self, wanted: "Limits") -> "Limits":
        """A repository may tighten the operator's limits, and never loosen them."""
        lower = {name: min(value, getattr(self, name)) for name, value in wanted.model_dump(exclude_unset=True).items()}
        return self.model_copy(update=lower)
