"""A lesson is edits to pages."""


def test_only_markdown_is_in_any_pushed_commit(forge, turn):
    worker = turn(markdown_only=True)
    worker.sh("mkdir -p a.md/deep .github/workflows; echo stray > a.md/run.sh; git add .; git commit -m Script")
    worker.sh("echo stray > .github/workflows/agent.md; git rm -q a; echo 1 | tee Rules.MD a.md/deep/größe.mdx")
    worker.deliver()
    assert set(forge.sh("git ls-tree -rz --name-only work").split("\0")) == {
        *("", "a", "plan", "Rules.MD", "a.md/deep/größe.mdx")
    }
    assert "stray" not in forge.sh("git log -p work")


def test_a_stray_file_makes_no_branch(forge, turn):
    forge.sh("git checkout -q main; git branch -qD work")
    worker = turn(markdown_only=True)
    worker.sh("echo 1 > notes.txt")
    worker.deliver()
    assert forge.sh("git branch --format='%(refname:short)'") == "main\n"
