"""GitLab runs lines such as `/merge` in whatever an actor posts."""

import re

_QUICK_ACTION = re.compile(r"^\r*(?=/\w+(?:\s|$))", re.MULTILINE)


def inert(text: str) -> str:
    """Moves every line that reads as a quick action off the margin, where alone it would run.

    Also in code, since GitLab's Markdown has blocks of its own that can end a code block early.
    """
    return _QUICK_ACTION.sub(lambda found: " " if found.start() else "\\", text)
