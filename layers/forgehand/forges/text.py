"""Makes text safe to post: it still reads the same, but pings nobody, closes nothing and commands nothing."""

import re
from functools import cache
from typing import TYPE_CHECKING

from forgehand.keywords import GAP, closing_nothing, inert

if TYPE_CHECKING:
    from markdown_it import MarkdownIt

_ACTIVE = re.compile(r"(?<![A-Za-z0-9])@(?=\\?\w)|<|!(?=\[)|&(?=#|commat;)|^[ \t]*/(?=\w)", re.MULTILINE)
_REPLACEMENTS = {"@": f"@{GAP}", "<": "&lt;", "!": f"!{GAP}", "&": "&amp;"}
_LONG_FENCE = re.compile(r"`{190}|~{190}")
"""There would be no room to close it."""
_ADDRESS = re.compile(r"https?://\S+")
_SPAN = re.compile(r"(`[^`\n]+`)")


def defuse(text: str) -> str:
    """Leaves code as it is, so that it can be copied, and closes a code block that was left open."""
    text = closing_nothing(text.replace("\r\n", "\n").replace("\r", "\n").replace("\0", ""))
    lines = text.replace("<!-- forgehand", f"<!--{GAP} forgehand").split("\n")
    done = 0
    parts: list[str] = []
    for token in _markdown().parse(text):
        if token.map and token.type in ("fence", "code_block", "inline") and token.map[0] >= done:
            first, last = token.map
            parts += map(_prose, lines[done:first])
            block = "\n".join(lines[first:last])
            parts.append(_paragraph(block) if token.type == "inline" else block)
            done = last
    parts += map(_prose, lines[done:])
    return _closed("\n".join(parts))


def one_line(text: str, limit: int = 200) -> str:
    """For a title or a commit's subject, where Markdown means nothing."""
    line = inert(" ".join(text.split()))
    return line if len(line) <= limit else line[: limit - 1] + "…"


def fit(defused: str, limit: int, notice: str) -> str:
    """Cuts a text that is too long, and ends it with the notice."""
    if len(defused) <= limit:
        return defused
    start = defused[: limit - len(notice) - 200]
    if overlong := _LONG_FENCE.search(start):
        start = start[: overlong.start()]
    # A cut inside a code span would turn the code into prose.
    whole_lines, _, last = start.rpartition("\n")
    return f"{_closed(whole_lines + chr(10) + last.partition('`')[0])}\n\n{notice}"


def _paragraph(text: str) -> str:
    """Code spans are spared only where every renderer agrees on where they are."""
    pieces = _SPAN.split(text)
    ambiguous = "``" in text or "\\`" in text or any("`" in piece for piece in pieces[::2])
    if ambiguous or any("|" in piece for piece in pieces[1::2]) or re.search(r"(\]\(|https?://)[^\s)]*`", text):
        return _prose(text)
    return "".join(piece if n % 2 else _prose(piece, starts_line=n == 0) for n, piece in enumerate(pieces))


def _prose(text: str, starts_line: bool = True) -> str:
    def replace(found: re.Match[str]) -> str:
        if found[0] in _REPLACEMENTS:
            return _REPLACEMENTS[found[0]]
        return found[0][:-1] + "\\/" if starts_line or found.start() else found[0]

    # A gap would break an address such as that of a scoped package.
    return _ACTIVE.sub(replace, _ADDRESS.sub(lambda address: address[0].replace("/@", "/%40"), text))


def _closed(text: str) -> str:
    last = _markdown().parse(f"{text}\n\nend")[-1]
    return f"{text.rstrip()}\n{last.markup}" if last.type == "fence" else text


@cache
def _markdown() -> "MarkdownIt":
    # Most cold starts post nothing.
    from markdown_it import MarkdownIt

    return MarkdownIt("commonmark", {"html": False}).disable("inline")
