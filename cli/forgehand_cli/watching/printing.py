"""Prints runs, entries and transcripts. What others wrote can carry neither markup nor a terminal's escape codes."""

import re
import time
from typing import Any

from rich.console import Console
from rich.table import Table
from rich.text import Text

console = Console(highlight=False, markup=False, emoji=False)

_COLOURS = {"working": "blue", "waiting": "yellow", "paused": "magenta", "done": "green", "failed": "red"}
_CONTROLS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def plain(text: object, style: str = "") -> Text:
    return Text(_CONTROLS.sub("", str(text)), style)


def say(*parts: Text | str) -> None:
    console.print(*(plain(part) if isinstance(part, str) else part for part in parts if part), soft_wrap=True)


def subject_of(run: Any) -> str:
    return f"{run['repository']}#{run['number']}" if run["number"] else str(run["repository"])


def print_runs(runs: list[Any]) -> None:
    rows = [
        (plain(r["id"], "dim"), _status(r), plain(subject_of(r)), plain(r["step"]), plain(f"${r['cost_usd']:.2f}"))
        for r in runs
    ]
    table = Table("RUN", "STATUS", "SUBJECT", "STEP", "COST", "TITLE", box=None, pad_edge=False, header_style="bold")
    for row, run in zip(rows, runs, strict=True):
        table.add_row(*row, plain(run["title"]))
    # A line that is too long is cut at its end, so the ids stay whole in any terminal, and all of it in a pipe.
    for line in console.render_lines(table, console.options.update_width(1000), pad=False):
        text = Text.assemble(*((part.text, part.style or "") for part in line))
        text.rstrip()
        console.print(text, no_wrap=True, overflow="ellipsis", soft_wrap=not console.is_terminal)


def print_run(run: Any, dashboard: str) -> None:
    say(plain(f"{subject_of(run)}: {run['title']}", "bold"))
    say(_status(run), f"at {run['step']} of {run['workflow']}, attempt {run['attempt']}, ${run['cost_usd']:.2f}")
    for line in filter(None, (run["stage"], run["url"], run["pull_url"], f"{dashboard}/#/runs/{run['id']}")):
        say(line)


def _print_plan(plan: Any) -> None:
    say(plain(f"\nPlan, revision {plan['revision']}", "bold"))
    say(plan["document"]["plan"])
    for question in plan["document"]["open_questions"]:
        say(plain("Open question:", "yellow"), question)


def _print_split(split: Any) -> None:
    say(plain(f"\nSplit, revision {split['revision']}", "bold"))
    say(split["document"]["summary"])
    for part in split["document"]["parts"]:
        after = f", after {', '.join(part['depends_on'])}" if part["depends_on"] else ""
        say(plain(f"\n{part['id']}: {part['title']}", "bold"), f"(in {part['repository']}{after})")
        say(part["body"])
    for contract in split["document"]["contracts"]:
        say(plain(f"\nContract: {contract['name']}", "bold"), f"(for {', '.join(contract['parts'])})")
        say(contract["text"])


PROPOSALS = {"plan": _print_plan, "split": _print_split}


def print_entry(entry: Any) -> None:
    facts = " ".join(f"{name}={value}" for name, value in entry["data"].items() if value is not None and name != "url")
    say(
        plain(time.strftime("%b %d %H:%M:%S", time.localtime(entry["at"])), "dim"),
        plain(entry["name"], "cyan" if entry["kind"] == "event" else ""),
        plain(f"by {entry['by']}" if entry["by"] else ""),
        plain(facts, "dim"),
        _gist(entry["text"]),
        plain(f"({entry['note']})" if entry["note"] else "", "yellow"),
    )


def print_lines(batch: Any) -> None:
    """Of a tool, only the call."""
    for line in batch["lines"]:
        if line["kind"] == "text":
            say(line["text"])
        elif line["kind"] == "tool":
            say(plain(f"  {line['tool']} {_gist(line['text'].strip('{}'))}", "dim"))


def _status(run: Any) -> Text:
    return plain(run["status"], _COLOURS.get(run["status"], "dim"))


def _gist(text: str) -> str:
    line = " ".join(text.split())
    return line if len(line) <= 160 else f"{line[:160]}…"
