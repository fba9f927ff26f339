"""A takeover in the terminal: each line is a message."""

from contextlib import suppress

from forgehand.errors import Problem
from forgehand_cli.watching.printing import console, plain, print_lines, say, subject_of
from forgehand_cli.watching.remote import RemoteRun

_HAND_BACK = "/done"


def chat(remote: RemoteRun) -> None:
    with remote.held() as run, suppress(EOFError, KeyboardInterrupt):
        for batch in remote.new_batches()[-5:]:
            print_lines(batch)
        access = "What the agent changes is pushed" if run["takeover"]["may_write"] else "The agent can only read"
        say(plain(f"You are in control of {subject_of(run)}. {access}. {_HAND_BACK} or Ctrl-D hands back.", "magenta"))
        while (text := input("> " if console.is_terminal else "").strip()) != _HAND_BACK:
            if text:
                with console.status("The agent is answering"):
                    _hear_out(remote, remote.call("POST", "messages", {"text": text})["job"])
    say(plain("Handed back.", "magenta"))


def _hear_out(remote: RemoteRun, job: str) -> None:
    for run, entries, batches in remote.follow():
        for batch in batches:
            print_lines(batch)
        for entry in entries:
            if entry["name"] == "job.finished" and entry["data"]["job"] == job:
                if (status := entry["data"]["status"]) != "done":
                    say(plain(f"The agent could not answer ({status}).", "red"))
                say(plain(entry["text"], "yellow"))
                return
        if run["ended_at"]:
            raise Problem(f"The run has ended: its status is {run['status']}.")
