from datetime import UTC, datetime

import pytest
from croniter import croniter
from hypothesis import assume, given
from hypothesis import strategies as st
from ministack.services import eventbridge

from forgehand.config.cron import to_eventbridge


def field(lowest, highest, words=""):
    value = st.integers(lowest, highest)
    span = st.lists(value, min_size=2, max_size=2, unique=True).map(lambda ends: f"{min(ends)}-{max(ends)}")
    stepped = st.builds("{}/{}".format, span | st.just("*"), st.integers(2, 6))
    term = value.map(str) | span | stepped | st.sampled_from(words.split() or [str(lowest)])
    return st.just("*") | st.lists(term, min_size=1, max_size=3).map(",".join)


days = st.tuples(field(1, 31), st.just("*")) | st.tuples(st.just("*"), field(0, 7, "sun Mon TUE-THU fri-sun sat"))
starts = st.datetimes(datetime(2024, 1, 1), datetime(2040, 1, 1), timezones=st.just(UTC))


@given(field(0, 59), field(0, 23), days, field(1, 12, "jan Mar-Jun DEC"), starts)
def test_a_schedule_fires_when_cron_would(minute, hour, days, month, at):
    """Neither reader is ours: croniter takes the five fields, and the emulator the six."""
    assume(month == "*" or not days[0].startswith(("29", "30", "31")))
    cron = f"{minute} {hour} {days[0]} {month} {days[1]}"
    translated, original = eventbridge._parse_cron_fields(to_eventbridge(cron)), croniter(cron, at)
    for _ in range(12):
        at = eventbridge._cron_next_fire(translated, at)
        assert at == original.get_next(datetime)


@pytest.mark.parametrize(
    ("cron", "expression"),
    [
        ("0 8 * * 1", "cron(0 8 ? * MON *)"),
        ("0 8 * * 0,7", "cron(0 8 ? * SUN *)"),
        ("*/20  9-17 1 * *", "cron(0,20,40 9-17 1 * ? *)"),
        ("@daily", "cron(0 0 * * ? *)"),
    ],
)
def test_weekdays_go_by_name(cron, expression):
    assert to_eventbridge(cron) == expression


@pytest.mark.parametrize(
    ("cron", "reason"),
    [
        ("0 8 1 * 1", "not both"),
        ("0 8 30 2 *", "never fire"),
        ("0 8 ? * MON *", "five fields"),
        ("60 8 * * *", "0 to 59"),
        ("0 8 L * *", "no day of the month"),
        ("0 8 * * 1#2", "no weekday"),
        ("*/0 * * * *", "no minute"),
        ("0 22-2 * * *", "backwards"),
    ],
)
def test_what_cannot_be_translated_is_refused(cron, reason):
    with pytest.raises(ValueError, match=reason):
        to_eventbridge(cron)
