"""In a process of its own, as the patch changes the emulator's modules."""

import subprocess
import sys

from forgehand_cli import children

A_DAY_OF_TICKS = """
import time_machine
from datetime import UTC, datetime
from ministack.services import eventbridge, scheduler
from ministack.services.cloudformation import provisioners
from forgehand_cli.local import time_zones

time_zones.apply()
handlers = provisioners._RESOURCE_HANDLERS["AWS::Scheduler::Schedule"]
eventbridge._invoke_target = lambda target, event, schedule: print(schedule["Name"], datetime.now(UTC).hour)

def at_eight(name, zone):
    return {"Name": name, "ScheduleExpression": "cron(0 8 * * ? *)", "ScheduleExpressionTimezone": zone}

def tick(month):
    for hour in range(24):
        with time_machine.travel(datetime(2027, month, 1, hour, tzinfo=UTC)):
            scheduler._tick_schedules()
    scheduler._schedule_last_fired.clear()

for name, zone in (("one", "Europe/Berlin"), ("two", "UTC")):
    handlers["create"](name, at_eight(name, zone), "stack")
tick(month=1)
handlers["update"]("two", at_eight("two", "UTC"), at_eight("two", "America/New_York"), "stack")
tick(month=7)
"""


def test_a_schedule_fires_in_its_own_zone_in_summer_too_and_after_an_update():
    fired = subprocess.check_output([sys.executable, "-c", A_DAY_OF_TICKS], env=children.environment(), text=True)
    assert fired.splitlines() == ["one 7", "two 8", "one 6", "two 12"]
