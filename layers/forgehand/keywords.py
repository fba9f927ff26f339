"""The words on which a forge acts even in plain text. A gap that does not show takes their effect away."""

import re

GAP = "\u200b"

# GitLab looks for these in code too, and reads on past a tracker's key such as ABC-1.
_CLOSING = re.compile(
    r"\b(c|f|r|i)(?=(?:los(?:e[sd]?|ing)|ix(?:e[sd]|ing)?|esolv(?:e[sd]?|ing)|eopen(?:s|ed)?|mplement(?:s|ed|ing)?)"
    r"[:*_\s]++(?:issues? +)?(?:\[(?:[^\]\n]{0,200}\]\()?)?"
    r"(?:[\w./-]{0,255}\\?[#!]\d|G[HL]-\d|(?-i:[A-Z][A-Z0-9_]{1,255})-\d|(?:issue|work_item):"
    r"|https?://\S{1,500}/(?:issues|incident|work_items|pulls?)/\d))",
    re.IGNORECASE,
)
_MENTION = re.compile(r"(?<![A-Za-z0-9])@(?=\w)")


def closing_nothing(text: str) -> str:
    return _CLOSING.sub(rf"\1{GAP}", text)


def inert(text: str) -> str:
    """For a title or a commit's message, where Markdown means nothing."""
    return _MENTION.sub(f"@{GAP}", closing_nothing(text))
