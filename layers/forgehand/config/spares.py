"""Workers that are started before they are needed, during working hours."""

from datetime import datetime
from typing import Any, Literal, Self, get_args
from zoneinfo import ZoneInfo

from pydantic import Field, model_validator

from forgehand.config.section import AnyCase, Section, Several
from forgehand.config.time_zone import TimeZone

Day = Literal["mon", "tue", "wed", "thu", "fri", "sat", "sun"]


class SpareWorkers(Section):
    count: int = Field(0, ge=0, le=20)
    days: Several[AnyCase[Day]] = ["mon", "tue", "wed", "thu", "fri"]
    from_hour: int = Field(8, ge=0, le=23)
    to_hour: int = Field(18, ge=1, le=24)
    timezone: TimeZone = "UTC"

    @classmethod
    def shorthand(cls, value: Any) -> Any:
        return value if isinstance(value, dict | cls) else {"count": value}

    @model_validator(mode="after")
    def _within_a_day(self) -> Self:
        if self.from_hour >= self.to_hour:
            raise ValueError("from_hour must come before to_hour. For hours across midnight, choose another timezone")
        return self

    def wanted_at(self, moment: float) -> int:
        if not self.count:
            return 0
        local = datetime.fromtimestamp(moment, ZoneInfo(self.timezone))
        on_duty = get_args(Day)[local.weekday()] in self.days and self.from_hour <= local.hour < self.to_hour
        return self.count if on_duty else 0
