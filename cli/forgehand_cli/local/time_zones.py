"""Has the emulator keep a schedule's time zone, and fire by it. This wraps private names, so it is pinned."""

from datetime import datetime
from functools import partial
from typing import Any
from zoneinfo import ZoneInfo

from ministack.services import eventbridge, scheduler
from ministack.services.cloudformation import provisioners

from forgehand_cli.local.patches import around

_ZONE = "ScheduleExpressionTimezone"


class _Expression(str):
    """The emulator hands nothing else of a schedule to its cron parser."""

    zone: str


def apply() -> None:
    handlers = provisioners._RESOURCE_HANDLERS["AWS::Scheduler::Schedule"]
    for change in ("create", "update"):
        handlers[change] = partial(_keep_zone, handlers[change])
    around(scheduler, "_tick_schedules", _tick_with_zones)
    around(eventbridge, "_parse_cron_fields", _parse_with_zone)
    around(eventbridge, "_cron_next_fire", _next_in_zone)


def _keep_zone(inner: Any, *arguments: Any, **named: Any) -> Any:
    """An update is given the old properties, and then the new."""
    name, attributes = inner(*arguments, **named)
    properties = [argument for argument in arguments if isinstance(argument, dict)][-1]
    scheduler._schedules[f"{properties.get('GroupName', 'default')}/{name}"][_ZONE] = properties.get(_ZONE, "UTC")
    return name, attributes


def _tick_with_zones(inner: Any) -> None:
    for schedule in scheduler._schedules.all_values():
        expression = schedule["ScheduleExpression"] = _Expression(schedule["ScheduleExpression"])
        expression.zone = schedule[_ZONE]
    inner()


def _parse_with_zone(inner: Any, expression: str) -> Any:
    fields = inner(expression)
    return fields and (fields, ZoneInfo(getattr(expression, "zone", "UTC")))


def _next_in_zone(inner: Any, parsed: Any, after: datetime) -> Any:
    fields, zone = parsed
    return inner(fields, after.astimezone(zone))
