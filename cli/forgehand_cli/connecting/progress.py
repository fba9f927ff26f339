"""Works through the repositories, and says what it does. One that fails holds up no other."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial

import typer

from forgehand.errors import Problem, Transient
from forgehand_cli.connecting.changes import Change, Wanted

_CONTEXT_ENDING = "-context"


@dataclass
class Progress:
    dry_run: bool
    failed: list[str] = field(default_factory=list)

    def work_on(self, repository: str, changes: Callable[[], list[Change]]) -> None:
        typer.echo(repository)
        try:
            needed = changes()
            for change in needed:
                if not self.dry_run:
                    change.make()
                typer.echo(f"  {'would' if self.dry_run else 'done:'} {change.what}")
        except (Problem, Transient) as problem:
            self.fail(repository, problem)
        else:
            if not needed:
                typer.echo("  nothing to do")

    def fail(self, repository: str, problem: Exception) -> None:
        typer.echo(f"  failed: {problem}")
        self.failed.append(repository)


def connect_all(wanted: Wanted, repositories: list[str], with_context: bool, dry_run: bool) -> Progress:
    progress = Progress(dry_run)
    contexts = _contexts(wanted, repositories, progress) if with_context else {}
    for repository in repositories:
        if repository.lower() not in contexts:
            progress.work_on(repository, partial(wanted.changes, repository))
    for name in contexts.values():
        progress.work_on(name, partial(wanted.context_changes, name))
    return progress


def _contexts(wanted: Wanted, repositories: list[str], progress: Progress) -> dict[str, str]:
    """By their names in lower case. A context repository gets none of its own."""
    named = {}
    for repository in repositories:
        try:
            if not repository.lower().endswith(_CONTEXT_ENDING):
                named[repository.lower()] = wanted.context_of(repository)
        except (Problem, Transient) as problem:
            typer.echo(f"The context repository of {repository}")
            progress.fail(repository, problem)
    serving = {name.lower() for name in named.values()}
    return {name.lower(): name for repository, name in named.items() if repository not in serving}
