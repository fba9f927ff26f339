"""What is checked in the mirror before a push, where the agent cannot influence the answer."""

import re
import tempfile
from pathlib import Path

from forgehand.jobs import Rules
from forgehand.keywords import inert
from forgehand_worker.git.workspace import Workspace

# Forgehand's own settings are among them, since they can turn this check off.
_CI_DEFINITIONS = (
    *(f".{forge}/{folder}" for forge in ("github", "gitea", "forgejo") for folder in ("workflows", "actions")),
    *(".gitlab-ci.yml", ".gitlab/ci", ".circleci", ".buildkite", ".woodpecker", ".woodpecker.yml", ".woodpecker.yaml"),
    *(".drone.yml", ".travis.yml", "Jenkinsfile", "azure-pipelines.yml", "buildspec.yml", ".smithy/config.yml"),
)
# Hidden folders hold no pages, but may hold CI definitions in Markdown.
_ALL_BUT_MARKDOWN = tuple(
    f":(exclude,glob,icase){folder}*.{ending}" for folder in ("", "[!.]*/**/") for ending in ("md", "markdown", "mdx")
)
_LONGEST_PATCH = 20_000
_TEST_FILE = re.compile(r"(^|/)(tests?|specs?|__tests__)/|(^|/)test_[^/]*$|[._-](test|spec)s?\.\w+$|Tests?\.\w+$")
_TEST = re.compile(
    r"""\b(?:def (test\w*)|func (Test\w+)|fn (\w+)\(\)|void (\w+)\(\)|(?:it|test)[( ]\s*["'`]([^"'`]{1,200}))"""
)
_SKIP = re.compile(
    r"\b(?:(?:mark|pytest|unittest)\.(?:skip|xfail|expectedFailure)|skipTest\(|(?:it|test|describe)\.(?:skip|todo|only)\b"
    r"|x(?:it|describe|test)\(|t\.Skip)|@(?:Disabled|Ignore|skip)\b|#\[ignore|\[Ignore|\(Skip ?="
)


async def pushable(workspace: Workspace, head: str, rules: Rules) -> tuple[str, str]:
    """A commit that adds to the branch and leaves guarded files alone, and the patch that had to stay behind."""
    mirror, start = workspace.mirror, workspace.start
    own = (head, f"^{start}", f"^{workspace.base}")
    guarded = _ALL_BUT_MARKDOWN if rules.markdown_only else () if rules.allow_ci_changes else _CI_DEFINITIONS
    touches = guarded and await mirror.git(
        "log", "--format=", "-c", "--name-only", "--full-history", *own, "--", *guarded
    )
    if not touches and await mirror.contains(head, start):
        return await _with_inert_messages(workspace, head), ""
    merged = await mirror.git("merge-base", head, workspace.base)
    parents = [start] if await mirror.contains(start, merged) else [start, merged]
    tree = await _with_trusted(workspace, guarded, head, parents) if touches else f"{head}^{{tree}}"
    patch = (await mirror.git("diff", "--no-ext-diff", tree, head))[:_LONGEST_PATCH]
    if len(parents) == 1 and (await mirror.attempt("diff", "--quiet", start, tree)).ok:
        return start, patch
    message = inert(await mirror.git("log", "--reverse", "--format=%B", *own)) or rules.commit_message
    who = {"NAME": rules.author, "EMAIL": f"{rules.author}@forgehand.invalid"}
    identity = {f"GIT_{role}_{part}": value for role in ("AUTHOR", "COMMITTER") for part, value in who.items()}
    lineage = [part for parent in parents for part in ("-p", parent)]
    return await mirror.git("commit-tree", tree, *lineage, source=message.encode(), sink=None, **identity), patch


async def _with_inert_messages(workspace: Workspace, head: str) -> str:
    """A forge acts on a commit's message too: it pings whom that names, and closes issues at the merge."""
    mirror = workspace.mirror
    own = (head, *(f"^{known}" for known in (workspace.start, workspace.base, workspace.remote) if known))
    messages = await mirror.git("log", "--format=%B", *own)
    if inert(messages) == messages:
        return head
    renamed: dict[str, str] = {}
    for commit in (await mirror.git("rev-list", "--reverse", "--topo-order", *own)).split():
        header, _, message = (await mirror.git("cat-file", "commit", commit)).partition("\n\n")
        header = re.sub(r"(?m)(?<=^parent )\w+$", lambda parent: renamed.get(parent[0], parent[0]), header)
        source = f"{header}\n\n{inert(message)}\n".encode()
        renamed[commit] = await mirror.git("hash-object", "-t", "commit", "-w", "--stdin", source=source, sink=None)
    return renamed[head]


async def _with_trusted(workspace: Workspace, guarded: tuple[str, ...], head: str, parents: list[str]) -> str:
    """The head's tree, in which each guarded file is as one of the parents has it."""
    mirror = workspace.mirror
    changes = []
    for parent in parents:
        fields = (await mirror.git("diff-tree", "-r", "-z", parent, head, "--", *guarded)).split("\0")
        changes.append(dict(zip(fields[1::2], fields[::2], strict=False)))
    newer_in_base = (await mirror.git("diff", "--name-only", "-z", f"{parents[0]}...{parents[-1]}")).split("\0")
    restored = ""
    for path in changes[0]:
        if path in changes[-1]:
            change = changes[-1 if path in newer_in_base else 0][path]
            mode, _, blob, *_ = change.removeprefix(":").split()
            restored += f"{mode} {blob}\t{path}\0"
    with tempfile.TemporaryDirectory() as folder:
        index = str(Path(folder, "index"))
        await mirror.git("read-tree", head, GIT_INDEX_FILE=index)
        await mirror.git("update-index", "-z", "--index-info", source=restored.encode(), GIT_INDEX_FILE=index)
        return await mirror.git("write-tree", GIT_INDEX_FILE=index)


async def weakened_tests(workspace: Workspace, head: str) -> list[str]:
    """In the agent's own commits, not in what it merged."""
    own = (head, f"^{workspace.start}", f"^{workspace.base}")
    return weakened_in(
        await workspace.mirror.git("log", "--format=", "--reverse", "-p", "-U0", "-M", "--no-merges", *own)
    )


def weakened_in(diff: str) -> list[str]:
    """A test that was only moved, or put back, is not reported."""
    found: dict[str, str] = {}
    balance: dict[str, int] = {}
    path = ""
    for line in diff.split("\n"):
        sign, text = line[:1], line[1:2000]
        if line.startswith("diff --git "):
            path = line.rpartition(" b/")[2]
        elif not _TEST_FILE.search(path):
            continue
        elif line.startswith(("deleted file mode", "new file mode")):
            balance[path] = balance.get(path, 0) + (1 if line.startswith("deleted") else -1)
            found[path] = f"{path}: deleted"
        elif sign in ("+", "-") and _SKIP.search(text):
            key = f"{path} {text.strip()}"
            balance[key] = balance.get(key, 0) + (1 if sign == "+" else -1)
            found[key] = f"{path}: skips with {text.strip()[:120]}"
        elif sign in ("+", "-") and (test := _TEST.search(text)):
            name = test[test.lastindex or 0]
            balance[name] = balance.get(name, 0) + (1 if sign == "-" else -1)
            found.setdefault(name, f"{path}: removes {name}")
    return [found[key] for key, count in balance.items() if count > 0][:50]
