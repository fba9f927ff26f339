"""The mark in a title that makes a draft on Gitea, and stands in for one where GitHub refuses drafts."""

import re
from typing import Any

MARK = "WIP: "
_ANY_MARK = re.compile(r"^(wip:|\[wip\])\s*", re.IGNORECASE)


def is_marked(title: str) -> bool:
    return bool(_ANY_MARK.match(title))


def unmarked(title: str) -> str:
    return _ANY_MARK.sub("", title)


def ends(old_title: str, new_title: str) -> bool:
    return is_marked(old_title) and not is_marked(new_title)


def ended_by(edit: Any, title: str) -> bool:
    """Of the webhook for an edit, and the title after it."""
    return ends((edit.get("changes") or {}).get("title", {}).get("from", ""), title)
