"""Finds the useful part of a CI log: the lines around its errors, and its end."""

import re
from collections.abc import Iterator

MOST_CHARACTERS = 12_000
_LONGEST_LINE = 400
_END_LINES = 40
_NOISE = re.compile(r"\x1b\[[0-9;]*[A-Za-z]|^\d{4}-\d\d-\d\dT[\d:.]+Z ")
_SIGNS = ("error", "fail", "traceback", "panic", "exception", "assert", "fatal")


def excerpt(log: str) -> str:
    lines = log.splitlines()
    kept: dict[int, str] = {}
    room = MOST_CHARACTERS
    for number in _by_importance(lines):
        if number not in kept and 0 <= number < len(lines):
            line = _NOISE.sub("", lines[number][: 2 * _LONGEST_LINE])[:_LONGEST_LINE]
            room -= len(line) + len("\n[…]\n")
            if room < 0:
                break
            kept[number] = line
    return "\n".join(kept[n] if n == 0 or n - 1 in kept else f"[…]\n{kept[n]}" for n in sorted(kept))


def _by_importance(lines: list[str]) -> Iterator[int]:
    """The very end, then the errors from the last to the first, since a build stops soon after the one that counts."""
    yield from range(len(lines) - 1, len(lines) - 1 - _END_LINES // 4, -1)
    for number in reversed(range(len(lines))):
        line = lines[number].lower()
        if any(sign in line for sign in _SIGNS):
            yield from (number, *range(number + 1, number + 6), *range(number - 3, number))
    yield from reversed(range(max(len(lines) - _END_LINES, 0), len(lines)))
