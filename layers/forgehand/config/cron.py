"""Translates a crontab's five fields into EventBridge's six."""

import re
from dataclasses import dataclass
from itertools import groupby

_WEEKDAYS = ("SUN", "MON", "TUE", "WED", "THU", "FRI", "SAT")
_MONTHS = ("JAN", "FEB", "MAR", "APR", "MAY", "JUN", "JUL", "AUG", "SEP", "OCT", "NOV", "DEC")
_MONTH_LENGTHS = (31, 29, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31)
_NICKNAMES = {
    "@HOURLY": "0 * * * *",
    "@DAILY": "0 0 * * *",
    "@WEEKLY": "0 0 * * 0",
    "@MONTHLY": "0 0 1 * *",
    "@YEARLY": "0 0 1 1 *",
}
_TERM = re.compile(r"(?:\*|(?P<first>\w{1,3})(?:-(?P<last>\w{1,3}))?)(?:/(?P<step>[1-9]\d?))?", re.ASCII)
_LONGEST = 256


@dataclass(frozen=True)
class _Field:
    name: str
    lowest: int
    highest: int
    words: tuple[str, ...] = ()

    def values(self, text: str) -> set[int]:
        return {value for term in text.split(",") for value in self._term(term)}

    def spell(self, values: set[int]) -> str:
        """As lists and ranges only: a step counts differently on AWS."""
        if len(values) > self.highest - self.lowest:
            return "*"
        groups = groupby(enumerate(sorted(values)), lambda pair: pair[1] - pair[0])
        spans = ([value for _, value in group] for _, group in groups)
        return ",".join(f"{span[0]}-{span[-1]}" if span[1:] else str(span[0]) for span in spans)

    def _term(self, term: str) -> range:
        found = _TERM.fullmatch(term)
        if not found or (found["step"] and found["first"] and not found["last"]):
            raise ValueError(f"`{term}` is no {self.name}. Write `*`, a value, a list, a range, `*/2` or `1-5/2`")
        first = self._value(found["first"]) if found["first"] else self.lowest
        last = self._value(found["last"] or found["first"]) if found["first"] else self.highest
        if found["last"] == "SUN" and first:
            last = self.highest
        if first > last:
            raise ValueError(f"the range `{term}` runs backwards. Write it as two, with a comma between")
        return range(first, last + 1, int(found["step"] or 1))

    def _value(self, word: str) -> int:
        if word in self.words:
            return self.lowest + self.words.index(word)
        if not word.isdigit() or not self.lowest <= int(word) <= self.highest:
            raise ValueError(f"`{word}` is no {self.name}. Use {self.lowest} to {self.highest}")
        return int(word)


_FIELDS = (
    _Field("minute", 0, 59),
    _Field("hour", 0, 23),
    _Field("day of the month", 1, 31),
    _Field("month", 1, 12, _MONTHS),
    _Field("weekday", 0, 7, _WEEKDAYS),
)


def to_eventbridge(cron: str) -> str:
    """Raises ValueError for what would not fire at the same times."""
    texts = _NICKNAMES.get(cron.upper(), cron.upper()).split()
    if len(texts) != len(_FIELDS):
        raise ValueError('a schedule has five fields: minute, hour, day, month and weekday, such as "0 8 * * 1"')
    values = [field.values(text) for field, text in zip(_FIELDS, texts, strict=True)]
    minute, hour, day, month, _ = (field.spell(found) for field, found in zip(_FIELDS, values, strict=True))
    if "*" not in (texts[2], texts[4]):
        raise ValueError("EventBridge takes days of the month or weekdays, not both. Set one of them to `*`")
    if min(values[2]) > max(_MONTH_LENGTHS[number - 1] for number in values[3]):
        raise ValueError("none of these months has such a day, so the schedule would never fire")
    # By name, since AWS counts from 1 for Sunday.
    weekdays = ",".join(_WEEKDAYS[number] for number in sorted({value % 7 for value in values[4]}))
    day, weekdays = (day, "?") if texts[4] == "*" else ("?", weekdays)
    if len(expression := f"cron({minute} {hour} {day} {month} {weekdays} *)") > _LONGEST:
        raise ValueError(f"EventBridge takes {_LONGEST} characters, and this schedule needs more. Simplify it")
    return expression
