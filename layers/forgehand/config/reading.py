"""Reads a YAML file into a model, with errors that name the file, the line, the key and the fix."""

import difflib
import re
from collections import ChainMap
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any, TypeVar

import yaml
from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails

from forgehand.config.section import field_name
from forgehand.errors import Problem

MAX_BYTES = 256 * 1024
MAX_VALUES = 20_000
MAX_CHARACTERS = 4 * MAX_BYTES
MAX_DEPTH = 20
_NO_BREAK_SPACE = "\u00a0"

M = TypeVar("M", bound=BaseModel)
KeyPath = tuple[str | int, ...]


class ConfigError(Problem):
    """A mistake in a file that a person wrote."""


@dataclass
class Source:
    """A file's values, all still text: the model decides what `no`, `on` or `010` mean, not YAML."""

    name: str
    values: Any = None
    _lines: dict[tuple[str, ...], int] = field(default_factory=dict)
    _count: int = 0
    _characters: int = 0

    @classmethod
    def parse(cls, name: str, content: bytes) -> "Source":
        if len(content) > MAX_BYTES:
            raise ConfigError(f"{name} is larger than {MAX_BYTES // 1024} KB. Make it smaller.")
        source = cls(name)
        try:
            root = _compose(name, content)
        except yaml.MarkedYAMLError as error:
            line = error.problem_mark.line + 1 if error.problem_mark else 1
            raise ConfigError(f"{name}, line {line}: {error.problem}. {_advice(content)}") from None
        except yaml.YAMLError:
            raise ConfigError(f"{name} holds bytes that are not text. Save it as UTF-8.") from None
        source.values = (source._plain(root, ()) if root else None) or {}
        return source

    def to(self, model: type[M]) -> M:
        try:
            return model.model_validate(self.values)
        except ValidationError as error:
            raise ConfigError("\n".join(self.at(e["loc"], _explain(e)) for e in error.errors()[:10])) from None

    def at(self, path: KeyPath, message: str) -> str:
        """The message, behind the nearest line that the file has for this key."""
        known = _folded(path)
        while known and known not in self._lines:
            known = known[:-1]
        key = ".".join(str(part) for part in path if part != "[key]")
        return f"{self.name}, line {self._lines.get(known, 1)}: {key + ': ' if key else ''}{message}"

    def _plain(self, node: yaml.Node, path: KeyPath) -> Any:
        self._count += 1
        self._characters += len(node.value) if isinstance(node, yaml.ScalarNode) else 0
        if self._count > MAX_VALUES:
            raise ConfigError(f"{self.name} expands to more than {MAX_VALUES:,} values. Use fewer aliases.")
        if self._characters > MAX_CHARACTERS:
            raise ConfigError(f"{self.name} expands to more than {MAX_CHARACTERS:,} characters. Use fewer aliases.")
        if len(path) > MAX_DEPTH:
            raise ConfigError(f"{self.name} is nested more than {MAX_DEPTH} levels deep. Flatten it.")
        self._lines.setdefault(_folded(path), node.start_mark.line + 1)
        if isinstance(node, yaml.MappingNode):
            return self._mapping(node, path)
        if isinstance(node, yaml.SequenceNode):
            items = (self._plain(item, (*path, index)) for index, item in enumerate(node.value))
            return [item for item in items if item is not None]
        return None if node.tag.endswith(":null") else node.value.replace(_NO_BREAK_SPACE, " ")

    def _mapping(self, node: yaml.MappingNode, path: KeyPath) -> dict[str, Any]:
        inherited: dict[str, Any] = {}
        own: dict[str, Any] = {}
        for key, value in node.value:
            where = f"{self.name}, line {key.start_mark.line + 1}"
            if not isinstance(key, yaml.ScalarNode):
                raise ConfigError(f"{where}: a key must be plain text. Put quotes around a value that starts with {{.")
            if key.value in own:
                raise ConfigError(f"{where}: {key.value} is given twice. Keep one.")
            self._lines[_folded((*path, key.value))] = key.start_mark.line + 1
            self._characters += len(key.value)
            plain = self._plain(value, (*path, key.value))
            merged = plain if isinstance(plain, list) else [plain]
            if key.tag.endswith(":merge") and all(isinstance(each, dict) for each in merged):
                inherited |= ChainMap(*merged)
            else:
                own[key.value] = plain
        return inherited | {key: value for key, value in own.items() if value is not None}


def read(name: str, content: bytes, model: type[M]) -> M:
    return Source.parse(name, content).to(model)


def _compose(name: str, content: bytes) -> yaml.Node | None:
    # The depth is measured first, since libyaml's composer would overflow the stack.
    depth = 0
    for event in yaml.parse(content, Loader=yaml.CSafeLoader):
        depth += isinstance(event, yaml.CollectionStartEvent) - isinstance(event, yaml.CollectionEndEvent)
        if depth > MAX_DEPTH:
            raise ConfigError(f"{name} is nested more than {MAX_DEPTH} levels deep. Flatten it.")
        # Left alone, `verify: ! grep TODO` would lose its `!` and mean the opposite.
        if isinstance(event, yaml.ScalarEvent) and event.start_mark and (event.tag or "").startswith("!"):
            where = f"{name}, line {event.start_mark.line + 1}"
            raise ConfigError(f"{where}: YAML takes {event.tag} for a tag. Put quotes around the value.")
    roots = [root for root in yaml.compose_all(content, Loader=yaml.CSafeLoader) if root.value]
    if roots[1:]:
        raise ConfigError(f"{name}, line {roots[1].start_mark.line + 1}: a second document begins here. Keep one.")
    return roots[0] if roots else None


def _advice(content: bytes) -> str:
    if _NO_BREAK_SPACE.encode() in content:
        return "The file has no-break spaces, as text from a web page does. Make them plain spaces."
    if content.lstrip().startswith(b"```"):
        return "Remove the ``` lines around the file."
    return "Check the quotes, and indent with spaces, never with a tab."


def suggest(word: str, known: Iterable[str]) -> str:
    known = list(known)
    close = difflib.get_close_matches(word[:100], known, n=1)
    return f"Did you mean {close[0]}?" if close else f"Choose from: {', '.join(sorted(known))}."


def _folded(path: KeyPath) -> tuple[str, ...]:
    return tuple(field_name(str(part)) for part in path)


def _explain(error: ErrorDetails) -> str:
    match error["type"]:
        case "missing":
            return "this key is required. Add it."
        case "unknown_key":
            return f"there is no such key. {suggest(str(error['loc'][-1]), error['ctx']['known'])}"
        case "literal_error":
            known = re.findall(r"'([^']*)'", error["ctx"]["expected"])
            return f"this is none of the words that fit here. {suggest(str(error['input']), known)}"
        case "string_pattern_mismatch":
            return f"this is not written as it must be. Make it fit {error['ctx']['pattern']}"
        case "model_type" | "dict_type":
            return "expected `key: value` lines here."
        case _:
            return error["msg"].removeprefix("Value error, ").rstrip(".") + "."
