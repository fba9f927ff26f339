"""Plays the maintainer: assigns an issue, comments on the plan, approves it and has the pull request reviewed."""

import os
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

from rich.console import Console
from rich.markdown import Markdown
from rich.panel import Panel

from forgehand.config.model import Model
from forgehand.config.reading import Source
from forgehand.config.section import Section
from forgehand.config.settings import settings_bytes
from forgehand.errors import Problem
from forgehand_cli.children import wait_until
from forgehand_cli.demo import sample
from forgehand_cli.demo.gitea import ADMIN, running_gitea
from forgehand_cli.demo.model import scripted_model
from forgehand_cli.demo.stage import SCRIPTED_KEY, Stage, running_stage, scripted

console = Console(highlight=False)
_ISSUE = f"/repos/{sample.REPOSITORY}/issues/1"
_PULL = f"/repos/{sample.REPOSITORY}/pulls/2"
_PATIENCE_SECONDS = 1200


@contextmanager
def walked_demo(config: Path | None, no_sandbox: bool) -> Iterator[Stage]:
    with ExitStack() as parts:
        folder = Path(parts.enter_context(tempfile.TemporaryDirectory(prefix="forgehand-demo-")))
        if config:
            model, variables = _model_of(config), dict(os.environ)
            console.print(f"The model is the one in {config}. Its use is billed to you.", markup=False)
        else:
            model, variables = scripted(parts.enter_context(scripted_model(sample.script))), SCRIPTED_KEY
            console.print("[bold]The model's answers are scripted.[/] Gitea, git, the harness and the stack are real.")
        with _step("Starting Gitea"):
            gitea = parts.enter_context(running_gitea(folder / "gitea"))
        with _step("Deploying the stack to the AWS emulator"):
            running = running_stage(gitea, folder, {"model": model}, variables, no_sandbox, is_scripted=not config)
            stage = parts.enter_context(running)
            stage.serve(sample.REPOSITORY, sample.FILES)
            stage.serve(sample.CONTEXT, sample.KNOWLEDGE)
        _walk(stage)
        _review(stage)
        console.print(
            f"\nGitea:     {gitea.url}/{sample.REPOSITORY}/pulls/2 (sign in as {ADMIN}, password {gitea.password})",
            soft_wrap=True,
        )
        console.print(f"Dashboard: {stage.stack.dashboard}", soft_wrap=True)
        console.print(f"Terminal:  FORGEHAND_DIR={stage.stack.folder} {sys.argv[0]} runs", soft_wrap=True)
        yield stage


def _model_of(config: Path) -> dict[str, Any]:
    class OnlyModel(Section):
        model: Model

    source = Source.parse(str(config), settings_bytes(config))
    source.values = {key: value for key, value in dict(source.values).items() if key.lower() == "model"}
    return source.to(OnlyModel).model.model_dump(exclude_unset=True)


def _walk(stage: Stage) -> None:
    call = stage.gitea.call

    def plans() -> list[str]:
        return [
            comment["body"] for comment in call("GET", f"{_ISSUE}/comments") if comment["body"].startswith("## Plan")
        ]

    with _step(f"Assigning “{sample.TITLE}” to smithy, who plans"):
        issue = {"title": sample.TITLE, "body": sample.BODY, "assignees": ["smithy"]}
        call("POST", f"/repos/{sample.REPOSITORY}/issues", issue)
        _await(stage, plans)
    with _step(f"Commenting “{sample.FEEDBACK}”"):
        call("POST", f"{_ISSUE}/comments", {"body": sample.FEEDBACK})
        _await(stage, lambda: plans()[1:])
    console.print(Panel(Markdown(plans()[-1]), width=100))
    with _step("Adding the label Plan Approved, upon which smithy implements"):
        call("POST", f"{_ISSUE}/labels", {"labels": ["Plan Approved"]})
        _await(stage, lambda: _all_watch(stage))
    pull = call("GET", _PULL)
    console.print(Panel(Markdown(f"## {pull['title']}\n\n{pull['body']}"), width=100))


def _review(stage: Stage) -> None:
    call = stage.gitea.call

    def reviews() -> list[Any]:
        return [r for r in call("GET", f"{_PULL}/reviews") if r["user"]["login"] == "architect" and r["body"]]

    def answers() -> list[Any]:
        return list(call("GET", f"/repos/{sample.REPOSITORY}/issues/2/comments"))

    earlier = len(answers())
    with _step(f"Asking the Architect to review it against {sample.CONTEXT}"):
        call("POST", f"{_PULL}/requested_reviewers", {"reviewers": ["architect"]})
        _await(stage, reviews)
    review = reviews()[0]
    inline = (c for c in call("GET", f"{_PULL}/reviews/{review['id']}/comments") if c["user"]["login"] == "architect")
    remarks = [f"`{comment['path']}:{comment['position']}` {comment['body']}" for comment in inline]
    console.print(Panel(Markdown("\n\n".join(["## The Architect's review", review["body"], *remarks])), width=100))
    with _step("Waiting for smithy to answer the review"):
        _await(stage, lambda: answers()[earlier:] and _all_watch(stage))
    console.print(Panel(Markdown(answers()[-1]["body"]), width=100))


def _runs(stage: Stage) -> list[dict[str, Any]]:
    runs: list[dict[str, Any]] = stage.api.get("/runs").raise_for_status().json()["runs"]
    if failed := [run for run in runs if run["status"] == "failed"]:
        raise Problem(f"The run failed: {failed[0]['stage']}")
    return runs


def _all_watch(stage: Stage) -> bool:
    return all(run["step"] == "watch" for run in _runs(stage))


def _await(stage: Stage, is_there: Callable[[], object]) -> None:
    wait_until(lambda: _runs(stage) and is_there(), "the run", _PATIENCE_SECONDS, every=0.2)


@contextmanager
def _step(what: str) -> Iterator[None]:
    began = time.monotonic()
    with console.status(what):
        yield
    console.print(f"[green]✓[/] {what} [dim]{time.monotonic() - began:.1f} s[/]")
