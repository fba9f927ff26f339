"""Keeps every write to the emulator's table between two saves of its state, so that a hard kill loses none."""

import json
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from ministack.services import dynamodb

_WRITES = ("_put_item", "_delete_item", "_transact_write_items")


class Journal:
    """The emulator serves the table from its event loop alone, so writes and saves never overlap."""

    def __init__(self, path: Path, save_state: Callable[[], None]) -> None:
        self._path = path
        self._save_state = save_state
        self._saved = False

    def replay_and_record(self) -> None:
        """Call it once the saved state is loaded. A write that the state already has does no harm."""
        lines = self._path.read_text().split("\n")[:-1] if self._path.exists() else []
        for write, request in map(json.loads, lines):
            getattr(dynamodb, write)(request)
        if self._path.exists() and self._path.stat().st_size:
            self.save()
        for write in _WRITES:
            setattr(dynamodb, write, partial(self._record, write, getattr(dynamodb, write)))

    def save(self) -> None:
        self._save_state()
        self._path.write_text("")

    def _record(self, write: str, apply: Callable[[Any], Any], request: Any) -> Any:
        line = json.dumps([write, _unconditional(request)]) + "\n"
        response = apply(request)
        if not self._saved:
            # The first write follows the deploy, whose table must be in the saved state for a replay to find it.
            self.save()
            self._saved = True
        elif response[0] == 200:
            with self._path.open("a") as file:
                file.write(line)
        return response


def _unconditional(request: dict[str, Any]) -> dict[str, Any]:
    if "TransactItems" in request:
        actions = request["TransactItems"]
        return {"TransactItems": [{kind: _unconditional(part) for kind, part in each.items()} for each in actions]}
    return {name: request[name] for name in ("TableName", "Item", "Key") if name in request}
