"""Applies a definition that `extends` another. Both are still plain values, as the files have them."""

from typing import Any

from forgehand.config.reading import ConfigError, KeyPath, Source, suggest
from forgehand.config.section import field_name
from forgehand.workflows.model import KINDS

Values = dict[str, Any]
_ROUTES = ("outcomes", "events", "wait")
_JOINED = ("outcomes", "events", "options", "mcp_servers", "at_any_wait")


def folded(values: Any) -> Values:
    return {field_name(key): value for key, value in values.items()} if isinstance(values, dict) else {}


def extend(base: Values, source: Source) -> Values:
    """Leaves what is malformed as it is, for the model to refuse."""
    own, inherited = folded(source.values), folded(base)
    inherited.pop("without", None)
    values = _over(inherited, own)
    changes = own.get("steps", {})
    if not isinstance(changes, dict) or not all(isinstance(step, dict) for step in changes.values()):
        return values
    flow = _Flow(source, inherited["steps"], values.get("at_any_wait"))
    without = own.get("without", [])
    for name in without if isinstance(without, list) else [without]:
        flow.remove(str(name))
    for name, step in changes.items():
        flow.change(name, folded(step))
    return values | {"steps": flow.steps, "at_any_wait": flow.at_any_wait}


def _over(base: Values, own: Values) -> Values:
    both = (key for key in _JOINED if isinstance(base.get(key), dict) and isinstance(own.get(key), dict))
    return base | own | {key: base[key] | own[key] for key in both}


class _Flow:
    def __init__(self, source: Source, steps: Values, at_any_wait: Any) -> None:
        self._source = source
        self.steps = {name: folded(step) for name, step in steps.items()}
        self.at_any_wait = at_any_wait or {}

    def change(self, name: str, step: Values) -> None:
        """A step of another kind replaces the old one; any other keeps the keys that it does not give."""
        place = {key: str(step.pop(key)) for key in ("after", "before") if key in step}
        if len(place) > 1 or bool(place) == (name in self.steps):
            raise self._error(("steps", name), self._misplaced(name))
        if "after" in place:
            self._insert_after(name, step, place["after"])
        elif "before" in place:
            self._insert_before(name, step, place["before"])
        elif any(kind in step and kind not in self.steps[name] for kind in KINDS):
            self.steps[name] = step
        else:
            self.steps[name] = _over(self.steps[name], step)

    def remove(self, name: str) -> None:
        """What led to it leads to where it led."""
        place, names = self._place(("without",), name), list(self.steps)
        step = self.steps.pop(name)
        if "end" in step or "wait" in step:
            return
        if place and "then" in step and not {"then", "end", "wait"} & self.steps[names[place - 1]].keys():
            self.steps[names[place - 1]]["then"] = step["then"]
        if onward := step.get("then") or next(iter(names[place + 1 :]), None):
            self._redirect(name, onward)

    def _insert_after(self, name: str, step: Values, anchor: str) -> None:
        place = self._place(("steps", name, "after"), anchor)
        if (onward := self.steps[anchor].pop("then", None)) and not {"end", "wait"} & step.keys():
            step.setdefault("then", onward)
        self._insert(place + 1, name, step)

    def _insert_before(self, name: str, step: Values, anchor: str) -> None:
        place = self._place(("steps", name, "before"), anchor)
        self._redirect(anchor, name)
        self._insert(place, name, step)

    def _insert(self, place: int, name: str, step: Values) -> None:
        steps = list(self.steps.items())
        self.steps = dict([*steps[:place], (name, step), *steps[place:]])

    def _redirect(self, old: str, new: str) -> None:
        def moved(routes: Any) -> Any:
            return {key: new if to == old else to for key, to in routes.items()} if isinstance(routes, dict) else routes

        self.at_any_wait = moved(self.at_any_wait)
        for step in self.steps.values():
            step.update({key: moved(step[key]) for key in _ROUTES if key in step})
            if step.get("then") == old:
                step["then"] = new

    def _place(self, path: KeyPath, name: str) -> int:
        if name not in self.steps:
            raise self._error(path, f"there is no step {name}. {suggest(name, self.steps)}")
        return list(self.steps).index(name)

    def _misplaced(self, name: str) -> str:
        if name in self.steps:
            return "this step has its place already. To move it, also name it under `without`."
        return f"a new step needs either `after` or `before`. Or is it an old one? {suggest(name, self.steps)}"

    def _error(self, path: KeyPath, message: str) -> ConfigError:
        return ConfigError(self._source.at(path, message))
