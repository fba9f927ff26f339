"""Whether two findings are the same, as far as their words and files can tell."""

import re
from typing import Protocol

_WORD = re.compile(r"[^\W_]+")
_FILLER = frozenset(re.findall(r"\w+", "an and are be by for from in is it its of on should that the this to with"))
_ENDING = re.compile(r"(?<=\w{3})(y?ing|ie[sd]|e[sd]?|[sy])$")
_ALIKE = 0.7


class Described(Protocol):
    title: str
    paths: list[str]


def fingerprint(title: str) -> frozenset[str]:
    """Survives a change of case, punctuation, word order, filler words and endings."""
    words = _WORD.findall(re.sub(r"\b[Aa] (?=\w)", "", title).casefold())
    return frozenset(_stem(word) for word in words if word not in _FILLER) or frozenset([title])


def _stem(word: str) -> str:
    return re.sub(r"([a-z])\1$", r"\1", _ENDING.sub("", word))


def alike(one: Described, other: Described) -> bool:
    ours, theirs = fingerprint(one.title), fingerprint(other.title)
    share_a_file = not set(one.paths).isdisjoint(other.paths)
    return ours == theirs or (share_a_file and len(ours & theirs) / len(ours | theirs) >= _ALIKE)
