"""One run, through the API."""

import re
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

from forgehand.errors import Problem
from forgehand_cli.client import Client, Unreachable

_SILENCE_SECONDS = 120


class RemoteRun:
    def __init__(self, client: Client, name: str) -> None:
        self.client = client
        self._path = f"/runs/{_id_of(client, name)}"
        self._places: dict[str, object] = {}

    def get(self, part: str = "") -> Any:
        return self.client.get(self._path + part)

    def call(self, method: str, action: str, body: object = None) -> Any:
        return self.client.call(method, f"{self._path}/{action}", body)

    def new_entries(self) -> list[Any]:
        return self._news("timeline", "entries", "seq")

    def new_batches(self) -> list[Any]:
        return self._news("transcript", "batches", "place")

    def follow(self, transcript: bool = True) -> Iterator[tuple[Any, list[Any], list[Any]]]:
        """Each second the run, its new entries and its new batches, which reach at least as far as those do."""
        answered = time.monotonic()
        while True:
            places = dict(self._places)
            try:
                news = self.get(), self.new_entries(), self.new_batches() if transcript else []
            except Unreachable:
                self._places = places
                if time.monotonic() > answered + _SILENCE_SECONDS:
                    raise
            else:
                answered = time.monotonic()
                yield news
            time.sleep(1)

    @contextmanager
    def held(self) -> Iterator[Any]:
        """Takes the run over until the block ends."""
        run, over = self.call("POST", "takeover"), threading.Event()

        def renew() -> None:
            with suppress(Problem):
                while not over.wait(run["takeover"]["seconds"] / 6):
                    with suppress(Unreachable):
                        self.call("POST", "takeover", {"renew_only": True})

        threading.Thread(target=renew, daemon=True).start()
        try:
            yield run
        finally:
            over.set()
            # Control is gone already, or lapses by itself.
            with suppress(Problem):
                self.call("DELETE", "takeover")

    def _news(self, part: str, field: str, place: str) -> list[Any]:
        items = list(self.client.each(f"{self._path}/{part}", field, next=self._places.get(part), limit=1000))
        if items:
            self._places[part] = items[-1][place]
        return items


def _id_of(client: Client, name: str) -> str:
    if re.fullmatch(r"[0-9a-f]{16}", name):
        return name
    if not (subject := re.fullmatch(r"(\S+/\S+)#([0-9]{1,12})", name)):
        raise Problem(f"`{name}` names no run. Give its id from `forgehand runs`, or its issue as owner/name#12.")
    found = client.each("/runs", "runs", repository=subject[1], q=f"#{int(subject[2])}")
    runs = [run for run in found if run["number"] == int(subject[2])]
    runs = [run for run in runs if run["ended_at"] is None] or runs
    if not runs:
        raise Problem(f"There is no run for {name}.")
    if len(runs) > 1:
        choices = ", ".join(f"{run['id']} ({run['workflow']})" for run in runs)
        raise Problem(f"{name} has several runs. Name one by its id: {choices}.")
    return str(runs[0]["id"])
