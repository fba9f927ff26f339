"""Renders prompts. A prompt reads the run's documents by name, and what people wrote stays inside its tags."""

import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from functools import cache
from typing import Any

from jinja2 import DictLoader, StrictUndefined, Template, TemplateError, meta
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
        with _explained(f"The prompt {name}"):
            return self._fill(self.environment.get_template(name), self._sources[name], documents, values)

    def render_text(self, text: str, documents: Documents, **values: Any) -> str:
        """For a template that is written in the workflow itself."""
        with _explained(f"The text `{text[:80]}`"):
            return self._fill(self.environment.from_string(text), text, documents, values)

    def _fill(self, template: Template, source: str, documents: Documents, values: dict[str, Any]) -> str:
        read = {used: documents[used] for used in self._names(source) if used in documents}
        return template.render(read | values).strip()

    def _names_in(self, source: str) -> set[str]:
        tree = self.environment.parse(source)
        included = (self._sources.get(other or "", "") for other in meta.find_referenced_templates(tree))
        return meta.find_undeclared_variables(tree).union(*map(self._names, included))


@contextmanager
def _explained(what: str) -> Iterator[None]:
    try:
        yield
    except (TemplateError, TypeError, ValueError, ArithmeticError) as error:
        raise Problem(f"{what} cannot be filled in: {error}. Correct it and deploy again.") from error
