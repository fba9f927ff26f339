"""The pages of a knowledge base, searchable by section."""

import re
import sqlite3
from collections.abc import Mapping
from itertools import dropwhile, takewhile

from forgehand.pages import Section, parse_reference, sections_of

_MOST_WORDS = 24
_WORD = re.compile(r"[^\W_]+")
_FEW_SECTIONS = 1000
_FILLERS = re.compile(r"an?|and|are|be|do(es)?|for|how|in|is|it|of|on|or|our|should|the|to|we|what|when|with")
# Chinese and Japanese put no spaces between words, so each character counts as one.
_UNSPACED = re.compile(r"[\u3040-\u30ff\u3400-\u9fff]")
_SCHEMA = "CREATE VIRTUAL TABLE sections USING fts5(page, heading, text, content='', tokenize='porter unicode61')"
_SKIP = "SELECT 1 FROM sections WHERE sections MATCH ? LIMIT 1 OFFSET ?"
_SEARCH = "SELECT rowid FROM sections WHERE sections MATCH ? ORDER BY bm25(sections, 2, 5, 1) LIMIT ?"


class Index:
    def __init__(self, contents: Mapping[str, bytes]) -> None:
        self.pages = {path: sections for path in sorted(contents) if (sections := sections_of(path, contents[path]))}
        self._sections = [section for sections in self.pages.values() for section in sections]
        self._database = sqlite3.connect(":memory:", check_same_thread=False)
        self._database.execute(_SCHEMA)
        rows = (
            (row, *map(_spaced, (f"{section.path} {self.title(section.path)}", section.heading, section.text)))
            for row, section in enumerate(self._sections)
        )
        with self._database:
            self._database.executemany("INSERT INTO sections(rowid, page, heading, text) VALUES (?, ?, ?, ?)", rows)

    def title(self, path: str) -> str:
        return next((section.heading for section in self.pages[path] if section.heading), "")

    def search(self, query: str, limit: int) -> list[Section]:
        """The best first. The query is only words: none of it is FTS5's syntax."""
        words = list(dict.fromkeys(_WORD.findall(_spaced(query[:2000].lower()))))
        terms = [f'"{word}"' for word in [word for word in words if not _FILLERS.fullmatch(word)] or words]
        telling = [term for term in terms[:_MOST_WORDS] if not self._is_everywhere(term)] or terms[:_MOST_WORDS]
        rows = self._database.execute(_SEARCH, (" OR ".join(telling), limit)) if telling else ()
        return [self._sections[row] for (row,) in rows]

    def _is_everywhere(self, term: str) -> bool:
        """BM25 gives no weight to a word that half of the sections have, yet it costs the most to rank."""
        half = max(len(self._sections) // 2, _FEW_SECTIONS)
        return self._database.execute(_SKIP, (term, half)).fetchone() is not None

    def read(self, reference: str) -> list[Section]:
        """A page, or a section with those under it. Nothing if there is no such thing."""
        path, anchor = parse_reference(reference)
        sections = self.pages.get(path, [])
        if not anchor:
            return sections
        onward = list(dropwhile(lambda section: section.anchor != anchor, sections))
        return [*onward[:1], *takewhile(lambda section: section.level > onward[0].level, onward[1:])]


def _spaced(text: str) -> str:
    return text if text.isascii() else _UNSPACED.sub(r" \g<0> ", text)
