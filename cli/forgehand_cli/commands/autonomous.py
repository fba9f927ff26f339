"""`forgehand autonomous`"""

import re
import time
from typing import Annotated, Any

import typer

from forgehand.errors import Problem
from forgehand_cli.client import Client, Unreachable, connect

_ENDINGS = ("done", "failed", "cancelled")
_TOLD = ("roles.seated", "findings.pooled", "round.counted", "scan.unread", "context.unusable")
_POLL_SECONDS = 0.5
_MOST_FAILURES = 20
_CONTROLS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


def register(cli: typer.Typer) -> None:
    cli.command()(autonomous)


def autonomous(
    project: Annotated[str, typer.Option(help="Its name under `projects` in forgehand.yml.")],
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Print the tickets, and write none.")] = False,
) -> None:
    """Find what a project needs most, and write the tickets."""
    client = connect()
    run_id = client.call("POST", "/runs", {"project": project, "dry_run": dry_run})["id"]
    _say(f"Run {run_id} goes on if you stop watching: {client.url}/#/runs/{run_id}", progress=True)
    run = _follow(client, run_id)
    if run["status"] != "done":
        raise Problem(_CONTROLS.sub("", f"The run ended as {run['status']}, at {run['step']}. {run['stage']}"))
    for number, verdict in enumerate(client.get(f"/runs/{run_id}/deliberation")["verdicts"], 1):
        _say(f"\n{number}. {verdict['title']}")
        _say(f"   Confidence {verdict['confidence']:g}/10, priority {verdict['priority']}. {verdict['note']}")
        if verdict["url"]:
            _say(f"   {verdict['url']}")
        elif dry_run and verdict["decision"] == "ticket":
            _say(f"\n{verdict['body']}")
    _say(f"\n{run['stage']} It cost ${run['cost_usd']:.2f}.")


def _follow(client: Client, run_id: str) -> dict[str, Any]:
    seen, failures, held_up = 0, 0, ""
    while True:
        try:
            run: dict[str, Any] = client.get(f"/runs/{run_id}")
            entries = list(client.each(f"/runs/{run_id}/timeline", "entries", next=seen))
        except Unreachable:
            if (failures := failures + 1) == _MOST_FAILURES:
                raise
            time.sleep(failures * _POLL_SECONDS)
            continue
        failures = 0
        for entry in entries:
            seen = entry["seq"]
            if entry["name"] == "step.entered":
                _say(entry["data"]["step"], progress=True)
            elif entry["name"] in _TOLD:
                _say(f"  {entry['text']}", progress=True)
        if run["status"] in _ENDINGS:
            return run
        if run["status"] != "working" and run["stage"] != held_up:
            held_up = run["stage"]
            _say(f"  {held_up}", progress=True)
        time.sleep(_POLL_SECONDS)


def _say(text: str, progress: bool = False) -> None:
    """What an agent wrote must not steer the terminal."""
    typer.echo(_CONTROLS.sub("", text), err=progress)
