from types import SimpleNamespace

import pytest

from forgehand.errors import Problem
from forgehand_cli import programs
from forgehand_cli.local.stack import _sandbox


def model_at(url):
    return SimpleNamespace(model=SimpleNamespace(base_url=url))


def test_with_no_sandbox_to_be_had_a_model_is_refused_or_run_with_a_warning(monkeypatch, capsys):
    monkeypatch.setattr(programs, "bubblewrap", lambda: None)
    with pytest.raises(Problem, match="--no-sandbox"):
        _sandbox(model_at(""), no_sandbox=False)
    for url, no_sandbox in (("", True), ("http://127.0.0.1:4000", False)):
        assert _sandbox(model_at(url), no_sandbox) == {"FORGEHAND_SANDBOX": "none"}
        assert "not confined" in capsys.readouterr().err
