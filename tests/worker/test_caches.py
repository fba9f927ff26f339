import pytest

from forgehand_worker import caches

INSTALL = "mkdir -p deps ~/.cache; echo run >> deps/runs; echo run >> ~/.cache/runs"


@pytest.fixture(autouse=True)
def everything_is_worth_storing(monkeypatch):
    monkeypatch.setattr(caches, "WORTH_SECONDS", 0)


@pytest.fixture
def unchanged_branch(forge):
    forge.sh("git reset -q --hard main; mkdir -p .smithy/plans")
    forge.sh("echo plan > .smithy/plans/1.md; git add .; git commit -qm Plan")


def test_a_new_worker_starts_from_the_stored_mirror_and_still_sees_what_is_new(forge, turn):
    gone = forge.sh("git rev-parse work").strip()
    turn()
    forge.sh("git reset -q --hard main; echo 1 > newer; git add .; git commit -qm Newer")
    turn().sh(f"test -e newer; git cat-file -e {gone}")


def test_what_setup_installed_is_there_before_it_runs_again_and_is_not_committed(forge, turn, unchanged_branch):
    turn(setup=[INSTALL]).sh("echo tampered >> deps/runs")
    second = turn(setup=[INSTALL])
    second.sh('test "$(cat deps/runs ~/.cache/runs | xargs)" = "run run run run"; echo 1 > new')
    second.deliver()
    assert forge.files() == {"a", ".smithy/plans/1.md", "new"}


def test_other_commands_have_another_cache(turn, unchanged_branch):
    turn(setup=[INSTALL])
    turn(setup=["true"]).sh("test ! -e deps")


def test_a_set_up_on_a_branch_with_changes_of_its_own_is_not_stored(turn):
    turn(setup=[INSTALL])
    turn(setup=[INSTALL]).sh('test "$(cat deps/runs)" = run')
