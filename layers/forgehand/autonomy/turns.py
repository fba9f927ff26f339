"""What `findings` and `ranking` share: every role that triage seated takes the turn, in a session of its own."""

from collections.abc import Callable
from typing import Any

from forgehand.autonomy.papers import Papers
from forgehand.autonomy.roles import check_listed, roles_in
from forgehand.jobs import Job, Turn
from forgehand.returns import Returns
from forgehand.steps.visit import Visit


class ReturnsFromPanel(Returns):
    def turns(self, visit: Visit, job: Job, turn: Turn, prompt: Callable[..., str]) -> list[Turn]:
        """With no triage before it, the step is one agent's, like any other."""
        if not (seated := Papers(visit.documents).seated):
            return super().turns(visit, job, turn, prompt)
        roles = roles_in(visit.instance.catalog.prompts)
        check_listed([seat.role for seat in seated], roles, "Since this run began")
        return [
            turn.model_copy(
                update={
                    "session": seat.role,
                    "role": f"{turn.role}\n\n{roles[seat.role].text}",
                    "prompt": prompt(seat=seat),
                }
            )
            for seat in seated
        ]

    def by_role(self, visit: Visit, answers: list[Any]) -> dict[str, Any]:
        roles = [seat.role for seat in Papers(visit.documents).seated] or [visit.step.session]
        return dict(zip(roles, answers, strict=True))
