import subprocess
from types import SimpleNamespace
from unittest.mock import Mock

import pytest

from forgehand.briefings.knowledge import report
from forgehand.config.connectors import Connector
from forgehand.config.repository import Context
from forgehand.context import Unusable, context_name, find_context, may_quote
from forgehand.forges.errors import NotFound
from forgehand.forges.github.reading import file_diff
from forgehand.forges.values import Repository
from forgehand.posting.templates import render
from forgehand.reviewing.diffs import parse_diff
from forgehand.reviewing.feedback import says_something
from forgehand.reviewing.findings import Finding, place, unsaid
from forgehand.reviewing.parts import divide
from forgehand_cli import children


def numbered(count, name="line"):
    return "".join(f"{name} {n}\n" for n in range(1, count + 1))


@pytest.fixture
def diff(tmp_path):
    """Git's own diff between two sets of files."""

    def git(*arguments):
        done = subprocess.run(["git", *arguments], cwd=tmp_path, env=children.environment(), capture_output=True)
        assert not done.returncode, done.stderr
        return done.stdout.decode()

    def tree(files):
        git("rm", "-rfq", "--ignore-unmatch", ".")
        for name, text in files.items():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_bytes(text.encode())
        git("add", ".")
        return git("write-tree").strip()

    git("init", "-q")
    return lambda before, after: parse_diff(git("diff", "-M", tree(before), tree(after)))


def found(path, line, text="Wrong.", severity="low"):
    return Finding(path=path, line=line, severity=severity, text=text)


def shown(division):
    return "\n".join(row for part in division.parts for piece in part for row in piece.rows)


def test_unusual_paths_and_lines_that_look_like_headers(diff):
    tricky = "++ b/other\ndiff --git a/x b/x\rdiff --git a/y b/y\n@@ -1 +9 @@\nlast"
    after = {"a b/c d.py": tricky, 'é"\t.py': "x\n", "bïn ary.png": "\0", "new name": numbered(9), "empty": ""}
    files = {file.path: file for file in diff({"old name": numbered(9), "gone": "-- a/x\n"}, after)}
    assert set(files) == {*after, "gone"}
    assert files["bïn ary.png"].binary and files["gone"].deleted and files["new name"].old_path == "old name"
    assert [line.new for line in files["a b/c d.py"].hunks[0]] == [1, 2, 3, 4]


def test_a_finding_is_placed_only_on_a_line_that_the_diff_shows(diff):
    files = diff({"a": numbered(20)}, {"b": numbered(20).replace("line 10\n", "ten\nmore\n")})
    assert [line for line in range(-1, 30) if place(found("b", line), files)] == list(range(7, 15))
    added, unchanged = place(found("b", 11), files), place(found("b", 12), files)
    assert (added.old_line, unchanged.old_line, unchanged.old_path) == (None, 11, "a")
    assert not place(found("a", 10), files)


def test_what_is_too_much_is_named_and_asking_again_goes_on_with_it(diff):
    files = diff({}, {"a.py": numbered(7000), "b.py": numbered(3000, "more"), "uv.lock": "x\n"})
    first = divide(files, set())
    assert len(first.parts) == 4 and first.left_out == {"b.py": "size", "uv.lock": "generated"}
    changes = {"parts": first.parts, "left_out": first.left_out, "since": None, "pull": {"head": "abc"}}
    summary = render("review.summary", None, "Fine.", [], changes | {"knowledge": {"withheld": False}})
    assert "for size (ask me again to go on): `b.py`." in summary and "as generated: `uv.lock`." in summary
    second = divide(files, first.prints)
    assert "size" not in second.left_out.values() and "+line" not in shown(second)
    assert len({*shown(first).split("\n"), *shown(second).split("\n")} - {"   ..."}) == 10_000


def test_a_file_that_github_gives_no_patch_for_is_named_and_not_taken_for_empty():
    huge = {"filename": "huge.py", "status": "modified", "changes": 30_000}
    moved = {"filename": "new.py", "previous_filename": "a/old.py", "status": "renamed", "changes": 0}
    division = divide(parse_diff(file_diff(huge) + file_diff(moved)), set())
    assert division.left_out == {"huge.py": "unshown"} and shown(division) == "(moved from a/old.py)"


def test_only_a_plan_is_passed_over_in_silence(diff):
    after = {".smithy/plans/1.md": "Plan\n", ".smithy/plans/run.py": "x = 1\n", ".smithy/plans/2.md": numbered(9)}
    [part] = divide(diff({"guard.py": numbered(9)}, after), set()).parts
    assert [piece.path for piece in part] == [".smithy/plans/2.md", ".smithy/plans/run.py"]


def test_a_second_review_sees_edits_and_removals_but_not_a_rebase(diff):
    base, work = numbered(30, "base"), numbered(200)
    reviewed = divide(diff({"a": base}, {"a": base + work}), set()).prints
    assert not divide(diff({"a": "top\n" + base}, {"a": "top\n" + base + work}), reviewed).parts
    edited = work.replace("line 50\n", "fifty\n").replace("line 150\n", "")
    text = shown(divide(diff({"a": base}, {"a": base + edited}), reviewed))
    assert "    80 +fifty" in text and "+line 149\n" in text and "+line 100\n" not in text


def test_nothing_is_said_twice():
    said = [
        SimpleNamespace(path="a.py", text="**Low:** Ask @\u200bsam about &lt;b> tags.\n\nGuideline: …"),
        SimpleNamespace(path=None, text="`c.py:9` **Low:** Point 10."),
    ]
    same = "ask @sam about <b> tags"
    new = [found("b.py", 1, same), found("c.py", 9, "Point 1."), found("a.py", 1, "Grave.", "high")]
    repeats = [found("a.py", 7, same), found("c.py", 9, "Point 10."), new[0]]
    assert unsaid(new + repeats, said) == [new[2], new[0], new[1]]


def test_a_pleasantry_is_no_feedback():
    assert not any(map(says_something, ["LGTM, thanks!", "👍", "+1", "@architect please review again", ""]))
    assert all(map(says_something, ["Use cents.", "LGTM, but no floats", "不要用浮点数"]))


@pytest.mark.parametrize(
    ("source", "named", "name"),
    [
        ("acme/api", None, "acme/api-context"),
        ("acme/api", "shared", "acme/shared"),
        ("acme/api", "platform/rules.git", "platform/rules"),
        ("acme/back/api", "shared", "acme/back/shared"),
        ("acme/api", "platform/docs/rules/", "platform/docs/rules"),
    ],
)
def test_the_context_repositorys_name(source, named, name):
    assert context_name(source, Context(repository=named)) == name


def repository(name, **fields):
    return Repository(**{"name": name, "url": "", "clone_url": "", "default_branch": "main", "private": False} | fields)


@pytest.mark.parametrize(
    ("named", "why"),
    [
        ("other/rules", "unserved"),
        ("acme/../other/rules", "unserved"),
        ("moved", "unserved"),
        ("missing", "unreadable"),
        ("bare", "empty"),
    ],
)
def test_a_named_context_repository_that_cannot_be_used_has_a_reason(named, why):
    def look(name):
        if name in ("acme/missing", "acme/api-context"):
            raise NotFound(name)
        return repository("other/rules" if name == "acme/moved" else name, empty=name == "acme/bare")

    forge, connector = SimpleNamespace(repository=look), Connector.model_construct(repositories=["acme/*"])
    name = context_name("acme/api", Context(repository=named))
    assert find_context(forge, connector, "acme/api", Context(repository=named)) == Unusable(name, why)
    assert name in render(f"context.{why}", None, name)
    assert find_context(forge, connector, "acme/api", Context()) is None


def test_nothing_private_is_quoted_in_public_unless_allowed():
    public, private = repository("a/public"), repository("a/private", private=True)
    assert not may_quote(private, public, Context())
    internal = repository("a/internal", internal=True)
    assert not may_quote(internal, public, Context()) and not may_quote(private, internal, Context())
    assert may_quote(private, public, Context(quote_in_public=True))
    assert may_quote(public, private, Context()) and may_quote(private, private, Context())


def test_each_reason_for_going_without_knowledge_is_told_once():
    visit = Mock(run=SimpleNamespace(memo={}, conversation=SimpleNamespace(number=1)))
    visit.remember = visit.run.memo.update
    visit.voice.text = lambda template, **values: render(template, visit.run, **values)
    visit.settings.context = Context()
    report(visit, Unusable("acme/api-context", "private"))
    visit.settings.context = Context(repository="missing")
    for _ in range(2):
        report(visit, Unusable("acme/missing", "unreadable"))
    [post] = visit.voice.post.call_args_list
    assert "cannot read the context repository `acme/missing`" in post.args[2]
