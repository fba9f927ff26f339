"""On a machine where bubblewrap can make no namespaces."""

import io

import pytest

from forgehand.errors import Problem
from forgehand_cli import programs
from forgehand_cli.local import confining
from forgehand_cli.local.confining import confinement


@pytest.fixture(autouse=True)
def machine(monkeypatch):
    monkeypatch.setattr(programs, "bubblewrap", lambda: None)

    def arrange(root=False, types=None):
        monkeypatch.setattr(confining, "_nobody_can_work", lambda: root)
        monkeypatch.setattr(confining, "_has_a_person", lambda: types is not None)
        monkeypatch.setattr("sys.stdin", io.StringIO(types))

    return arrange


@pytest.mark.parametrize(
    ("local_model", "is_scripted", "types"),
    [(False, None, None), (False, None, "y\n"), (True, False, None), (True, None, "\n"), (True, None, "n\n")],
)
def test_a_real_model_is_refused_also_behind_a_local_gateway(machine, local_model, is_scripted, types):
    machine(root=True, types=types)
    with pytest.raises(Problem, match="--no-sandbox"):
        confinement(False, local_model, is_scripted)


@pytest.mark.parametrize(("is_scripted", "types"), [(True, "n\n"), (None, "y\n"), (None, None)])
@pytest.mark.parametrize(("root", "sandbox", "warning"), [(True, "nobody", "partly"), (False, "none", "not confined")])
def test_a_script_runs_with_a_warning_and_never_as_root(machine, capsys, is_scripted, types, root, sandbox, warning):
    machine(root, types)
    assert confinement(False, True, is_scripted) == {"FORGEHAND_SANDBOX": sandbox}
    assert warning in capsys.readouterr().err


def test_no_sandbox_asks_nothing(machine):
    machine(root=True, types="n\n")
    assert confinement(True, False, None) == {"FORGEHAND_SANDBOX": "none"}
