"""`runs`, `show`, `approve`, `cancel`, `takeover` and `sweep`."""

import json
from itertools import islice
from typing import Annotated, Any

import typer

from forgehand_cli.client import connect
from forgehand_cli.watching import printing
from forgehand_cli.watching.chat import chat
from forgehand_cli.watching.printing import say, subject_of
from forgehand_cli.watching.remote import RemoteRun

Name = Annotated[str, typer.Argument(metavar="RUN", help="The run's id, or its issue as owner/name#12.")]
AsJson = Annotated[bool, typer.Option("--json", help="Print JSON, as the API gives it.")]


def register(app: typer.Typer) -> None:
    for command in (runs, show, approve, cancel, takeover, sweep):
        app.command()(command)


def runs(
    search: Annotated[str | None, typer.Argument(help="Words of the title, repository, number or id.")] = None,
    repository: Annotated[str | None, typer.Option(help="As owner/name.")] = None,
    status: Annotated[str | None, typer.Option(help="A status, or `open` for all that have not ended.")] = None,
    workflow: Annotated[str | None, typer.Option(help="A workflow's name.")] = None,
    limit: Annotated[int, typer.Option(min=1, help="The most to list.")] = 50,
    as_json: AsJson = False,
) -> None:
    """List runs, newest first."""
    every = connect().each("/runs", "runs", q=search, repository=repository, status=status, workflow=workflow)
    found = list(islice(every, limit))
    if as_json:
        typer.echo(json.dumps({"runs": found}, indent=2))
    elif found:
        printing.print_runs(found)
    else:
        say("No run matches." if search or repository or status or workflow else "No runs yet.")


def show(
    name: Name,
    follow: Annotated[bool, typer.Option("--follow", "-f", help="Print what happens until the run ends.")] = False,
    as_json: AsJson = False,
) -> None:
    """Show a run and its timeline, and a plan or a split that awaits approval."""
    remote = RemoteRun(connect(), name)
    run, entries = remote.get(), remote.new_entries()
    if as_json and not follow:
        typer.echo(json.dumps(run | {"entries": entries}, indent=2))
        return
    print_entry = _print_json_line if as_json else printing.print_entry
    if not as_json:
        printing.print_run(run, remote.client.url)
        say()
    for entry in entries:
        print_entry(entry)
    gate = run["gate"] and run["gate"]["name"]
    if not as_json and gate in printing.PROPOSALS and gate in run["revisions"]:
        printing.PROPOSALS[gate](remote.get(f"/documents/{gate}"))
    if not follow:
        return
    if not as_json:
        remote.new_batches()
    for run, news, batches in remote.follow(transcript=not as_json):
        for batch in batches:
            printing.print_lines(batch)
        for entry in news:
            print_entry(entry)
        entries += news
        if (run["attempt"], f"run.{run['status']}") in ((entry["attempt"], entry["name"]) for entry in entries):
            return


def approve(
    name: Name,
    revision: Annotated[int | None, typer.Option(help="Approve only if this is the revision that waits.")] = None,
) -> None:
    """Release the gate that a run holds at."""
    run = RemoteRun(connect(), name).call("POST", "approve", {"revision": revision})
    which = f", revision {run['gate']['revision']}" if run["gate"]["revision"] else ""
    say(f"Approved {subject_of(run)}: {run['gate']['name']}{which}.")


def cancel(name: Name) -> None:
    """Cancel a run. Its history stays, and assigning the issue again starts it over."""
    say(f"Cancelled {subject_of(RemoteRun(connect(), name).call('POST', 'cancel'))}.")


def takeover(name: Name) -> None:
    """Pause a run and talk to its agent."""
    chat(RemoteRun(connect(), name))


def sweep() -> None:
    """Look now for missed events and stuck runs, as is done every minute."""
    connect().call("POST", "/sweep")
    say("The sweep has started.")


def _print_json_line(entry: Any) -> None:
    typer.echo(json.dumps(entry))
