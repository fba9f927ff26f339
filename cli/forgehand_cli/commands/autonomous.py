"""`forgehand autonomous`"""

from typing import Annotated, Any

import typer

from forgehand.errors import Problem
from forgehand_cli.client import connect
from forgehand_cli.watching.printing import plain
from forgehand_cli.watching.remote import RemoteRun

_TOLD = ("roles.seated", "findings.pooled", "round.counted", "scan.unread", "context.unusable")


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
    remote = RemoteRun(client, run_id)
    run = _follow(remote)
    if run["status"] != "done":
        raise Problem(plain(f"The run ended as {run['status']}, at {run['step']}. {run['stage']}").plain)
    for number, verdict in enumerate(remote.get("/deliberation")["verdicts"], 1):
        _say(f"\n{number}. {verdict['title']}")
        _say(f"   Confidence {verdict['confidence']:g}/10, priority {verdict['priority']}. {verdict['note']}")
        if verdict["url"]:
            _say(f"   {verdict['url']}")
        elif dry_run and verdict["decision"] == "ticket":
            _say(f"\n{verdict['body']}")
    _say(f"\n{run['stage']} It cost ${run['cost_usd']:.2f}.")


def _follow(remote: RemoteRun) -> Any:
    held_up = ""
    for run, entries, _ in remote.follow(transcript=False):
        for entry in entries:
            if entry["name"] == "step.entered":
                _say(entry["data"]["step"], progress=True)
            elif entry["name"] in _TOLD:
                _say(f"  {entry['text']}", progress=True)
        if run["ended_at"]:
            break
        if run["status"] != "working" and run["stage"] != held_up:
            held_up = run["stage"]
            _say(f"  {held_up}", progress=True)
    return run


def _say(text: str, progress: bool = False) -> None:
    """What an agent wrote must not steer the terminal."""
    typer.echo(plain(text).plain, err=progress)
