"""A pull request's unified diff, as files of numbered lines."""

import re
from dataclasses import dataclass, field

_HUNK = re.compile(r"@@ -(\d+)(?:,\d+)? \+(\d+)")


@dataclass(frozen=True, slots=True)
class Line:
    """An added line has no old number, and a removed one no new number."""

    old: int | None
    new: int | None
    text: str
    """With its sign."""


@dataclass
class File:
    path: str
    old_path: str
    deleted: bool = False
    binary: bool = False
    edited: bool = False
    """Also where the forge gives no hunks, for their size."""
    hunks: list[list[Line]] = field(default_factory=list)


def parse_diff(diff: str) -> list[File]:
    # Only "\n" ends a line, and every line of content begins with a sign, so none can pass for a header.
    return [_file(text.split("\n")) for text in f"\n{diff}".split("\ndiff --git ")[1:]]


def _file(lines: list[str]) -> File:
    # The header names the same path twice, unless later lines name a rename or a copy.
    path = _unquoted(lines[0][len(lines[0]) // 2 + 1 :]).removeprefix("b/")
    file = File(path, path)
    old = new = 0
    for text in lines[1:]:
        if hunk := _HUNK.match(text):
            old, new = int(hunk[1]), int(hunk[2])
            file.hunks.append([])
        elif not file.hunks:
            _read_header(file, text)
        elif text.startswith((" ", "+", "-")):
            was, stays = text[0] != "+", text[0] != "-"
            file.hunks[-1].append(Line(old if was else None, new if stays else None, text.removesuffix("\r")))
            old, new = old + was, new + stays
    return file


def _read_header(file: File, text: str) -> None:
    file.deleted |= text.startswith("deleted file mode") or text == "+++ /dev/null"
    file.edited |= text.startswith("+++ ")
    file.binary |= text.startswith(("Binary files ", "GIT binary patch"))
    if named := re.match(r"(?:rename|copy) (from|to) (.+)", text):
        setattr(file, "path" if named[1] == "to" else "old_path", _unquoted(named[2]))
    elif named := re.match(r'(---|\+\+\+) ("?[ab]/.+?)\t?$', text):
        setattr(file, "path" if named[1] == "+++" else "old_path", _unquoted(named[2])[2:])


def _unquoted(path: str) -> str:
    """Git writes an unusual path as a C string of its bytes."""
    if len(path) < 2 or not path.startswith('"') or not path.endswith('"'):
        return path
    return path[1:-1].encode().decode("unicode_escape").encode("latin-1").decode(errors="replace")
