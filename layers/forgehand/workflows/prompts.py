"""Renders prompts. A prompt reads the run's documents by name, and what people wrote stays inside its tags."""

import re
from collections.abc import Mapping
from functools import cache
from typing import Any

from jinja2 import DictLoader, StrictUndefined, TemplateError, meta
from jinja2.sandbox import ImmutableSandboxedEnvironment

from forgehand.errors import Problem
from forgehand.runs.documents import Documents


def tagged(text: str, tag: str, **attributes: object) -> str:
    """The text between tags that it cannot close."""
    shown = "".join(f' {name}="{_attribute(value)}"' for name, value in attributes.items() if value is not None)
    inner = re.sub(rf"<(?=\s*/?\s*{re.escape(tag)})", "&lt;", str(text), flags=re.IGNORECASE)
    return f"<{tag}{shown}>\n{inner}\n</{tag}>"


def _attribute(value: object) -> str:
    return " ".join(str(value).split()).replace('"', "&quot;").replace("<", "&lt;").replace(">", "&gt;")


class Prompts:
    def __init__(self, sources: Mapping[str, str]) -> None:
        self._sources = sources
        self.environment = ImmutableSandboxedEnvironment(
            loader=DictLoader(sources), undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True
        )
        self.environment.filters["tagged"] = tagged
        self._names = cache(self._names_in)

    def render(self, name: str, documents: Documents, **values: Any) -> str:
        try:
            read = {used: documents[used] for used in self._names(name) if used in documents}
            return self.environment.get_template(name).render(read | values).strip()
        except TemplateError as error:
            raise Problem(f"The prompt {name} cannot be filled in: {error}. Correct it and deploy again.") from error

    def _names_in(self, name: str) -> set[str]:
        tree = self.environment.parse(self._sources.get(name, ""))
        included = (self._names(other) for other in meta.find_referenced_templates(tree) if other and other != name)
        return meta.find_undeclared_variables(tree).union(*included)
