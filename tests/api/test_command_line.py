import json

import pytest
from typer.testing import CliRunner

from forgehand.errors import Problem
from forgehand.runs.documents import Documents
from forgehand.stories.split import Split
from forgehand_cli import children
from forgehand_cli.client import Client, connect
from forgehand_cli.commands import runs
from forgehand_cli.main import cli
from tests.api.test_routes import GATE
from tests.support.stories import part


@pytest.fixture
def forgehand(api, issuer, monkeypatch):
    client = Client("http://127.0.0.1", lambda: issuer.token("ada"))
    client._http = api
    monkeypatch.setattr(runs, "connect", lambda: client)
    return lambda *arguments: CliRunner().invoke(cli, arguments, catch_exceptions=False).stdout


def test_a_run_is_named_by_its_issue_and_printed_without_escape_codes(forgehand, new_run, instance):
    first, _ = new_run(1, title="[red]Clear\x1b[2J[/] :smile:"), new_run(12)
    instance.timeline.milestone(first, "noted", 1, "Ring\x07\x9b")
    shown = forgehand("show", "ACME/app#1")
    assert shown.startswith("acme/app#1: [red]Clear[2J[/] :smile:\n") and shown.endswith("noted Ring\n")
    assert [entry["text"] for entry in json.loads(forgehand("show", first.id, "--json"))["entries"]] == ["Ring\x07\x9b"]
    assert [run["number"] for run in json.loads(forgehand("runs", "--json"))["runs"]] == [12, 1]
    header, row = forgehand("runs", "clear").splitlines()
    assert row.startswith(first.id) and row[header.index("TITLE") :] == "[red]Clear[2J[/] :smile:"
    for name, reason in {"acme/app#2": "no run for", "../session": "names no run"}.items():
        with pytest.raises(Problem, match=reason):
            forgehand("cancel", name)


def test_a_split_is_shown_to_whoever_is_to_approve_it(forgehand, new_run, instance):
    run = new_run(gate=GATE.model_copy(update={"name": "split"}), revisions={"split": 2})
    contract = {"name": "Wishes", "parts": ["a", "b"], "text": "GET /wishes"}
    split = Split(summary="Two.", parts=[part("a", "acme/api"), part("b", "acme/web", "a")], contracts=[contract])
    Documents(instance, run).write("split", 2, split.model_dump())
    shown = forgehand("show", run.id)
    assert all(words in shown for words in ("Split, revision 2", "(in acme/web, after a)", "GET /wishes"))


def test_the_instance_is_found_or_its_absence_explained(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(Problem, match="No instance was found"):
        connect()
    url = f"http://127.0.0.1:{children.free_port()}"
    (tmp_path / ".forgehand").mkdir()
    (tmp_path / ".forgehand/instance.json").write_text(json.dumps({"url": url, "token": "left-behind"}))
    with pytest.raises(Problem, match=f"{url} does not answer"):
        connect().get("/runs")
    monkeypatch.setenv("FORGEHAND_TOKEN", "token\n")
    monkeypatch.setenv("FORGEHAND_URL", "https://forgehand.example.com/#/runs/1")
    assert connect().url == "https://forgehand.example.com"
    monkeypatch.setenv("FORGEHAND_URL", "http://forgehand.example.com")
    with pytest.raises(Problem, match="must begin with https://"):
        connect()
