"""Turns the guideline that an agent names into a link, if it exists."""

import re
from dataclasses import dataclass
from urllib.parse import quote

from forgehand.forges.forge import Forge
from forgehand.forges.values import Repository
from forgehand.pages import Section, is_page, parse_reference, sections_of


@dataclass(frozen=True)
class Citation:
    title: str
    url: str


class Citations:
    def __init__(self, forge: Forge, context: Repository | None) -> None:
        self._forge = forge
        self._context = context
        self._pages: dict[str, list[Section]] = {}

    def of(self, reference: str | None) -> Citation | None:
        """The page itself stands in for a heading that it does not have."""
        path, anchor = parse_reference(reference or "")
        if not self._context or not is_page(path):
            return None
        repository, branch = self._context.name, self._context.default_branch
        if path not in self._pages:
            self._pages[path] = sections_of(path, self._forge.read_file(repository, branch, path) or b"")
        if not self._pages[path]:
            return None
        url = self._forge.file_url(repository, branch, path)
        section = next((section for section in self._pages[path] if anchor and section.anchor == anchor), None)
        title, url = (f"{section.heading} ({path})", f"{url}#{quote(anchor)}") if section else (path, url)
        return Citation(re.sub(r"[][\\`]", "", title), url)
