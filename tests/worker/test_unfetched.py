"""Submodules and the content of Git LFS files are not fetched, which must not look like their deletion."""

import re

import pytest

from forgehand_cli.demo.model import say, use

POINTER = f"version https://git-lfs.github.com/spec/v1\noid sha256:{'4' * 64}\nsize 12345\n"


@pytest.fixture(autouse=True)
def unfetched(forge):
    (forge.folder / "model.bin").write_text(POINTER)
    (forge.folder / ".gitattributes").write_text("*.bin filter=lfs diff=lfs merge=lfs -text\n")
    (forge.folder / ".gitmodules").write_text('[submodule "lib"]\n\tpath = vendor/lib\n\turl = ../lib.git\n')
    forge.sh(f"git add .; git update-index --add --cacheinfo 160000,{'1' * 40},vendor/lib; git commit -qm Vendor")
    forge.sh("git branch -f main; mkdir -p vendor/lib")


@pytest.mark.parametrize(
    "doing",
    [
        "git add --all; git commit -m New",
        "git clean -fdx vendor; echo 1 > vendor/lib/stray",
        "find . -type d -empty -not -path './.git/*' -delete",
        "rmdir vendor/lib; git add --all; git commit -m Tidy",
        "rmdir vendor/lib; git commit -am Tidy || true",
    ],
)
def test_both_are_pushed_as_they_were(forge, turn, doing):
    worker = turn()
    worker.sh(f"echo 1 > new; {doing}")
    worker.deliver()
    assert forge.sh("git diff --name-status main work") == "A\tnew\n"


def test_a_submodule_can_be_removed_on_purpose(forge, turn):
    worker = turn()
    worker.sh("git rm -q vendor/lib")
    worker.deliver()
    assert forge.sh("git diff --name-status main work") == "M\t.gitmodules\nD\tvendor/lib\n"


def test_a_submodule_that_a_colleague_moves_meanwhile_stays_moved(forge, turn):
    worker = turn()
    worker.sh("echo 1 > new")
    forge.sh(f"git update-index --cacheinfo 160000,{'2' * 40},vendor/lib; git commit -qm Move")
    worker.deliver()
    assert forge.sh("git rev-parse work:vendor/lib").strip() == "2" * 40 and "new" in forge.files()


FETCH = "cd vendor/lib; git init -q; git commit -q --allow-empty -m Theirs; cd ../.."


def test_a_submodule_that_was_fetched_does_not_undo_a_colleagues_move(forge, turn):
    worker = turn()
    worker.sh(f"echo 1 > new; {FETCH}")
    forge.sh(f"git update-index --cacheinfo 160000,{'2' * 40},vendor/lib; git commit -qm Move")
    worker.deliver()
    assert forge.sh("git rev-parse work:vendor/lib").strip() == "2" * 40 and "new" in forge.files()


def test_the_agent_is_told_how_to_move_a_submodule(forge, work):
    def script(request):
        [unlock] = re.findall(r"`(git update-index .*?) PATH`", request.prompt)
        return say("Moved.") if request.calls else use("Bash", command=f"{FETCH}; {unlock} vendor/lib")

    work(script, 1)
    assert forge.sh("git diff --name-status main work") == "M\tvendor/lib\n"
