"""Finds the mistakes in a library's prompts and texts, without rendering them."""

from collections.abc import Iterator
from functools import cache
from graphlib import CycleError, TopologicalSorter
from pathlib import PurePosixPath

from jinja2 import TemplateSyntaxError, meta, nodes

from forgehand.actions import find_action
from forgehand.config.reading import KeyPath, suggest
from forgehand.workflows import outcomes
from forgehand.workflows.library import SHIPPED, Library
from forgehand.workflows.model import Workflow
from forgehand.workflows.prompts import Prompts

_VALUES = {"run", "options", "comments", "repository", "issue", "command", "function", "ci", "description"}
_ENVIRONMENT = Prompts({}).environment


@cache
def _parsed(text: str) -> nodes.Template | TemplateSyntaxError:
    try:
        tree = _ENVIRONMENT.parse(text)
        # Only this finds a filter that does not exist.
        meta.find_undeclared_variables(tree)
    except TemplateSyntaxError as error:
        return error
    except RecursionError:
        return TemplateSyntaxError("this is nested too deeply", 1)
    return tree


def _names(text: str, context: str) -> list[nodes.Name]:
    tree = _parsed(text)
    return [name for name in tree.find_all(nodes.Name) if name.ctx == context] if isinstance(tree, nodes.Node) else []


def _includes(text: str) -> list[str]:
    tree = _parsed(text)
    return list(filter(None, meta.find_referenced_templates(tree))) if isinstance(tree, nodes.Node) else []


class Proofreader:
    def __init__(self, library: Library) -> None:
        self._library = library
        self._prompts = library.prompts
        self._used: set[str] = set()
        self._shipped = {name.removeprefix(SHIPPED) for name in self._prompts if name not in library.own_prompts}

    def texts_of(self, workflow: Workflow) -> Iterator[tuple[KeyPath, str]]:
        files: dict[KeyPath, str | None] = {("role",): workflow.role, ("opening",): workflow.opening}
        texts: dict[KeyPath, object] = {}
        for name, step in workflow.steps.items():
            files["steps", name, "agent"] = step.agent
            texts["steps", name, "says"] = step.says
            needed = find_action(step.action).texts if step.action in outcomes.action_names() else ()
            texts |= {("steps", name, "options", option): step.options.get(option) for option in needed}
        for path, file in files.items():
            self._used.add(file or "")
            if file and file not in self._prompts:
                yield path, self._no_file(file)
        for path, text in texts.items():
            if not isinstance(text, str):
                yield path, "the action needs a text here. Add it, in quotes if it starts with {."
            elif text:
                self._used.update(_includes(text))
                yield from ((path, message) for _, message in self._mistakes(text))

    def files(self) -> Iterator[str]:
        """About the operator's own. Call `texts_of` first, to tell which are in use."""
        own = self._library.own_prompts
        if not own:
            return
        includes = {name: _includes(text) for name, text in self._prompts.items()}
        used = self._used.union(self._shipped, *includes.values())
        by_file_name = {PurePosixPath(name).name.lower(): name for name in sorted(self._shipped, key=len, reverse=True)}
        for name, path in own.items():
            if name not in used and not self._library.whole:
                continue
            if name in used or name.startswith(("prompts/", "roles/")):
                yield from (f"{path}, line {line}: {text}" for line, text in self._mistakes(self._prompts[name]))
            meant = by_file_name.get(PurePosixPath(name).name.lower())
            if name not in used and name.count("/") <= 1 and (meant or name.lower().startswith("prompts/")):
                advice = suggest(meant or name, self._shipped)
                yield f"{path}, line 1: no step uses this file, and it overrides none. {advice}"
        try:
            TopologicalSorter(includes).prepare()
        except CycleError as error:
            name = next(name for name in error.args[1] if name in own)
            yield f"{own[name]}, line 1: this file includes itself. For the one it overrides, write {SHIPPED}{name}."

    def _mistakes(self, text: str) -> Iterator[tuple[int, str]]:
        tree = _parsed(text)
        if isinstance(tree, TemplateSyntaxError):
            reason = str(tree.message).rstrip(".")
            yield tree.lineno, f"{reason}. Correct it, or put {{% raw %}} and {{% endraw %}} around plain text."
            return
        for node in tree.find_all((nodes.Include, nodes.Import, nodes.FromImport, nodes.Extends)):
            named = getattr(node, "template", None)
            if isinstance(named, nodes.Const) and named.value not in self._prompts:
                yield node.lineno, self._no_file(str(named.value))
        unknown = meta.find_undeclared_variables(tree) - _VALUES
        known = self._vocabulary() if unknown else set()
        for name, line in {n.name: n.lineno for n in reversed(_names(text, "load")) if n.name in unknown}.items():
            if name not in known:
                yield line, f"there is no value `{name}`. {suggest(name, known)}"

    def _vocabulary(self) -> set[str]:
        """Steps hand further values to their prompts, so all that a shipped prompt reads counts as known."""
        read = {node.name for name in self._shipped for node in _names(self._shipped_text(name), "load")}
        written = {
            node.name for text in self._prompts.values() for how in ("store", "param") for node in _names(text, how)
        }
        surveys = {step.survey or "" for d in self._library.definitions.values() for step in d.workflow.steps.values()}
        return {*_VALUES, *outcomes.returns_names(), *surveys, *read, *written} - {""}

    def _shipped_text(self, name: str) -> str:
        return self._prompts.get(SHIPPED + name) or self._prompts[name]

    def _no_file(self, name: str) -> str:
        return f"there is no file {name}. {suggest(name, self._shipped | self._library.own_prompts.keys())}"
