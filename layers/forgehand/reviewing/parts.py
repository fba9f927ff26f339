"""Chooses what of a diff is still to be reviewed, and divides it among turns."""

import hashlib
import re
from collections.abc import Iterator, Set
from dataclasses import dataclass, field
from typing import Literal

from forgehand.reviewing.diffs import File, Line

MOST_PARTS = 4
_PART_SIZE = 100_000
# A short line counts as this many characters, so a part has at most 2,000 lines.
_SHORTEST_ROW = 50
_LONGEST_ROW = 1000
_LINES_AROUND = 8
_GAP = "   ..."
_GENERATED = re.compile(r"(\.lock|\.lockb|-lock\.(json|yaml)|(^|/)go\.sum|\.min\.(js|css)|\.(js|css)\.map)$")
_PLAN = re.compile(r"\.smithy/plans/.+\.md")

Reason = Literal["binary", "generated", "unshown", "size"]


@dataclass
class Piece:
    """A file's changes, or as many of them as fit a part."""

    path: str
    rows: list[str] = field(default_factory=list)
    prints: list[str] = field(default_factory=list)
    size: int = 0

    def add(self, row: str, fingerprint: str) -> None:
        self.rows.append(row)
        self.prints.append(fingerprint)
        self.size += max(len(row), _SHORTEST_ROW)


@dataclass
class Division:
    parts: list[list[Piece]] = field(default_factory=list)
    left_out: dict[str, Reason] = field(default_factory=dict)

    def place(self, piece: Piece) -> None:
        roomy = next((part for part in self.parts if sum(p.size for p in part) + piece.size <= _PART_SIZE), None)
        if roomy:
            roomy.append(piece)
        elif len(self.parts) < MOST_PARTS:
            self.parts.append([piece])
        else:
            self.left_out[piece.path] = "size"

    @property
    def prints(self) -> set[str]:
        return {fingerprint for part in self.parts for piece in part for fingerprint in piece.prints}


def divide(files: list[File], reviewed: Set[str]) -> Division:
    """`reviewed` has the `prints` of earlier divisions. They hold no line number, so they outlast a rebase."""
    division = Division()
    for file in files:
        if file.binary or _GENERATED.search(file.path):
            division.left_out[file.path] = "binary" if file.binary else "generated"
        elif file.edited and not file.hunks:
            division.left_out[file.path] = "unshown"
        elif not (_PLAN.fullmatch(file.path) and _PLAN.fullmatch(file.old_path)):
            for piece in _pieces(file, reviewed):
                division.place(piece)
    return division


def _pieces(file: File, reviewed: Set[str]) -> list[Piece]:
    pieces: list[Piece] = []
    for row, fingerprint in _rows(file, reviewed):
        if not pieces or pieces[-1].size + _LONGEST_ROW > _PART_SIZE:
            pieces.append(Piece(file.path))
        pieces[-1].add(row, fingerprint)
    return pieces


def _rows(file: File, reviewed: Set[str]) -> Iterator[tuple[str, str]]:
    fate = "deleted" if file.deleted else f"moved from {file.old_path}" if file.old_path != file.path else ""
    fate = fate or ("" if file.hunks else "empty, or only its mode changed")
    if fate and (fingerprint := _print(file.path, fate)) not in reviewed:
        yield f"({fate})"[:_LONGEST_ROW], fingerprint
    for hunk in file.hunks:
        # A line's print takes in its neighbours, so that taking a line out again shows too.
        texts = ["", *(line.text for line in hunk), ""]
        prints = [_print(file.path, *texts[n : n + 3]) for n in range(len(hunk))]
        fresh = [fingerprint not in reviewed for fingerprint in prints]
        last = -2
        for n, line in enumerate(hunk):
            if any(fresh[max(n - _LINES_AROUND, 0) : n + _LINES_AROUND + 1]):
                if n != last + 1 and (n or hunk is not file.hunks[0]):
                    yield _GAP, ""
                yield _row(line), prints[n]
                last = n


def _row(line: Line) -> str:
    row = f"{line.new or '':>6} {line.text}"
    return row if len(row) <= _LONGEST_ROW else row[: _LONGEST_ROW - 1] + "…"


def _print(*texts: str) -> str:
    return hashlib.blake2b("\n".join(texts).encode(), digest_size=8).hexdigest()
