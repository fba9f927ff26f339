"""A bare repository behind a fake forge. Every answer about commits and files is git's own."""

import re
import subprocess
import tempfile
from pathlib import Path

from forgehand_cli import children

NO_COMMIT = "0" * 40


def run_git(folder, *arguments, source=None, author="someone", check=True, **variables):
    identity = {f"GIT_{role}_NAME": author for role in ("AUTHOR", "COMMITTER")}
    identity |= {f"GIT_{role}_EMAIL": "someone@example.invalid" for role in ("AUTHOR", "COMMITTER")}
    environment = children.environment(GIT_CONFIG_NOSYSTEM="1", GIT_TERMINAL_PROMPT="0", **identity, **variables)
    command = ["git", "-c", "core.quotePath=false", "-c", "core.fsync=none", "-c", "gc.auto=0", *map(str, arguments)]
    ended = subprocess.run(command, cwd=folder, env=environment, input=source or b"", capture_output=True)
    assert not (check and ended.returncode), ended.stderr.decode()
    return ended


class Git:
    def __init__(self, path, default_branch="main"):
        self.path = Path(path)
        self.path.mkdir(parents=True)
        self("init", "--bare", "--template=", f"--initial-branch={default_branch}")

    def __call__(self, *arguments, **options):
        return run_git(self.path, *arguments, **options).stdout.decode(errors="replace").rstrip("\n")

    def branches(self):
        listed = self("for-each-ref", "--format=%(refname:strip=2) %(objectname)", "refs/heads")
        return dict(line.split(" ") for line in listed.splitlines())

    def resolve(self, name):
        """The commit of a branch, a ref or a hash, or None."""
        return self("rev-parse", "--verify", "--quiet", "--end-of-options", f"{name}^{{commit}}", check=False) or None

    def set_ref(self, ref, commit):
        self("update-ref", ref, commit) if commit else self("update-ref", "-d", ref)

    def entry(self, ref, path):
        """`blob` or `tree` and the object's hash, or None."""
        found = self("ls-tree", ref, "--", path, check=False).split()
        return (found[1], found[2]) if found else None

    def read(self, ref, path):
        ended = run_git(self.path, "cat-file", "blob", f"{ref}:{path}", check=False)
        return None if ended.returncode else ended.stdout

    def blob(self, name):
        return run_git(self.path, "cat-file", "blob", name).stdout

    def commit(self, parent, files, message, author="someone"):
        """A commit on no branch yet. `files` has bytes or text by path, and None for a file to remove."""
        with tempfile.TemporaryDirectory() as folder:
            index = {"GIT_INDEX_FILE": f"{folder}/index"}
            self("read-tree", parent or "--empty", **index)
            lines = "".join(f"{self._index_entry(content)}\t{path}\n" for path, content in files.items())
            self("update-index", "--index-info", source=lines.encode(), **index)
            tree = self("write-tree", **index)
        return self("commit-tree", tree, *(["-p", parent] if parent else []), source=message.encode(), author=author)

    def _index_entry(self, content):
        if content is None:
            return f"0 {NO_COMMIT}"
        content = content.encode() if isinstance(content, str) else content
        return f"100644 {self('hash-object', '-w', '--stdin', source=content)}"

    def merge(self, base, head, author="someone"):
        """The merge commit, on no branch yet, or None if the two conflict."""
        with tempfile.TemporaryDirectory() as folder:
            run_git(folder, "clone", "--shared", "--no-checkout", "--template=", self.path, ".")
            run_git(folder, "checkout", "--detach", base)
            if run_git(folder, "merge", "--no-ff", "-m", "Merge", head, author=author, check=False).returncode:
                return None
            self("fetch", folder, "HEAD")
        return self.resolve("FETCH_HEAD")

    def merge_base(self, one, other):
        return self("merge-base", one, other, check=False) or None

    def commits(self, base, head):
        """Those that `head` has and `base` lacks, oldest first."""
        return self("rev-list", "--reverse", f"{base}..{head}").split()

    def diff(self, base, head, *paths):
        """What `head` changed since it left `base`."""
        return run_git(self.path, "diff", "-M", f"{base}...{head}", "--", *paths).stdout.decode(errors="replace")

    def changes(self, base, head):
        """Git's letter for the change, the old path and the new path of each file in `diff`."""
        rows = (line.split("\t") for line in self("diff", "-M", "--name-status", f"{base}...{head}").splitlines())
        return [(row[0][0], row[1], row[-1]) for row in rows]

    def patch(self, base, head, *paths):
        """One file's hunks, without its header."""
        return "".join(self.diff(base, head, *paths).partition("\n@@")[1:]).lstrip("\n")

    def shown_lines(self, base, head, *paths):
        """The old and the new number of each line in a file's hunks. An added line has no old one, and so on."""
        shown, old, new = [], 0, 0
        for line in self.patch(base, head, *paths).splitlines():
            if hunk := re.match(r"@@ -(\d+)\S* \+(\d+)", line):
                old, new = int(hunk[1]), int(hunk[2])
            elif line[:1] in "+- ":
                shown.append((None if line[:1] == "+" else old, None if line[:1] == "-" else new))
                old, new = old + (line[:1] != "+"), new + (line[:1] != "-")
        return shown
