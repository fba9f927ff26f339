"""A Markdown page as sections. The worker searches them, and the library checks that a cited one exists."""

import codecs
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from urllib.parse import unquote

LARGEST_PAGE = 1024 * 1024
_FRONT_MATTER = re.compile(r"\A--- *\n\w[\w-]*:.*?\n--- *\n", re.DOTALL)
_FENCE = re.compile(r" {0,3}(`{3,}(?=[^`]*$)|~{3,})")
_HEADING = re.compile(r" {0,3}(#{1,6})[ \t]+(\S.*)")
_UNDERLINE = re.compile(r" {0,3}(=+|-+)[ \t]*$")
_LINK = re.compile(r"\[([^][]*)\]\([^()]*\)")


@dataclass(frozen=True)
class Section:
    """A heading and the text up to the next one. What comes before a page's first heading has level 0."""

    path: str
    level: int
    heading: str
    anchor: str
    text: str

    @property
    def reference(self) -> str:
        return f"{self.path}#{self.anchor}" if self.anchor else self.path


def is_page(path: str) -> bool:
    """Markdown within the repository, outside hidden folders."""
    hidden = any(part.startswith(".") or not part for part in path.split("/"))
    return path.lower().endswith((".md", ".markdown", ".mdx")) and not hidden


def parse_reference(reference: str) -> tuple[str, str]:
    """The path and the anchor of `path#heading`, where the heading may be written out."""
    found = re.fullmatch(r"(.*?\.(?:md|markdown|mdx))(?:#(.*))?", reference.strip()[:1000], re.IGNORECASE)
    return (found[1].removeprefix("./").lstrip("/"), anchor_of(unquote(found[2] or ""))) if found else ("", "")


def anchor_of(heading: str) -> str:
    """As the forges name a heading in an address."""
    return re.sub(r"[^\w\s-]", "", heading.strip().lower()).replace(" ", "-")


def text_of(content: bytes) -> str:
    """A file of a repository, as whichever editor saved it."""
    encoding = "utf-16" if content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)) else "utf-8-sig"
    return content.decode(encoding, "replace").replace("\r\n", "\n").replace("\r", "\n")


def sections_of(path: str, content: bytes) -> list[Section]:
    lines = _FRONT_MATTER.sub("", text_of(content)).split("\n")
    starts = [(0, 0, ""), *_headings(lines)]
    ends = [*(start for start, _, _ in starts[1:]), len(lines)]
    seen: Counter[str] = Counter()
    sections = []
    for (start, level, heading), end in zip(starts, ends, strict=True):
        if body := "\n".join(lines[start:end]).strip():
            anchor = anchor_of(heading)
            sections.append(Section(path, level, heading, f"{anchor}-{seen[anchor]}" if seen[anchor] else anchor, body))
            seen[anchor] += 1
    return sections


def _headings(lines: list[str]) -> Iterator[tuple[int, int, str]]:
    """The line, level and words of each. A full Markdown parser takes many times as long as the whole index."""
    fence = ""
    for number, line in enumerate(lines):
        if line.lstrip(" ")[:1] not in ("#", "`", "~", "=", "-"):
            continue
        marks = _FENCE.match(line)
        if fence:
            fence = "" if marks and marks[1].startswith(fence) and line.strip() == marks[1] else fence
        elif marks:
            fence = marks[1]
        elif heading := _HEADING.match(line):
            yield number, len(heading[1]), _LINK.sub(r"\1", re.sub(r"\s#+$", "", heading[2].rstrip())).strip()
        elif number and _UNDERLINE.match(line) and lines[number - 1][:1].isalnum():
            yield number - 1, 1 if "=" in line else 2, lines[number - 1].strip()
