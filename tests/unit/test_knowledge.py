import asyncio
import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st
from mcp import ClientSession, StdioServerParameters
from mcp.client.stdio import stdio_client

from forgehand.pages import is_page, parse_reference, sections_of
from forgehand_cli import children
from forgehand_worker.briefings.knowledge import introduction
from forgehand_worker.git.mirror import Mirror
from forgehand_worker.knowledge import tools
from forgehand_worker.knowledge.index import Index
from forgehand_worker.knowledge.sources import index_of_commit

ERRORS = """---
owner: platform
---
# Errors

Fail loudly.

## Never swallow `Exception` ##

Log it, and raise it again.

```sh
# not a heading
```

### Example

One.

Retries in C#
-------------

Back off.

### Example

Two.
"""
PAGES = {"python/errors.md": ERRORS.encode(), "money.md": "# Money\n\nRetry nothing. 金額は整数で扱う。\n".encode()}


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("newline", ["\n", "\r\n", "  \n"])
def test_a_page_is_split_at_its_headings_however_it_was_saved(encoding, newline):
    sections = sections_of("e.md", ERRORS.replace("\n", newline).encode(encoding))
    anchors = ["errors", "never-swallow-exception", "example", "retries-in-c", "example-1"]
    assert [section.anchor for section in sections] == anchors
    assert sections[0].text.split() == ["#", "Errors", "Fail", "loudly."]


@pytest.mark.parametrize("reference", ["../other/x.md", "a/../../x.md", "a//x.md", ".git/x.md", "x.py", ""])
def test_a_reference_stays_among_the_repositorys_pages(reference):
    assert not is_page(parse_reference(reference)[0])


def test_search_matches_word_forms_and_prefers_headings():
    index = Index(PAGES | {f"{n}.md": b"Unrelated." for n in range(9)})
    found = [section.reference for section in index.search("how do we retry?", 5)]
    assert found == ["python/errors.md#retries-in-c", "money.md#money"]
    assert [section.path for section in index.search("整数", 5)] == ["money.md"]


@given(st.text() | st.sampled_from(['"', "foo-bar c++", "text:x NEAR(", "a AND", "*", "\0"]))
def test_any_query_is_only_words(query):
    assert tools.search(Index(PAGES), query)


def test_reading_a_section_gives_those_under_it():
    index = Index(PAGES)
    text = tools.read(index, "python/errors.md#Never swallow Exception")
    assert "raise it again" in text and "One." in text and "Back off" not in text
    assert "python/errors.md#example-1" in tools.read(index, "python/errors.md#nothing")
    assert "no such page" in tools.read(index, "nothing.md")


def test_a_long_page_is_read_in_turns_and_stays_out_of_the_prompt():
    index = Index({"long.md": b"# Long\n" + b"word " * 8000 + b"last"})
    assert tools.read(index, "long.md").endswith("offset 30000]")
    assert tools.read(index, "long.md", 30000).endswith("last")
    assert "long.md: Long" in (large := introduction("a/b", index)) and "word word" not in large
    assert "Back off." in introduction("a/b", Index(PAGES))


def test_a_commit_gives_its_own_pages_and_follows_no_link(tmp_path):
    (tmp_path / "a b.md").write_text("# Spaced\n")
    (tmp_path / "empty.md").write_text("")
    (tmp_path / "é.MD").write_text("# Accent")
    (tmp_path / "code.py").write_text("# Comment\n")
    (tmp_path / "link.md").symlink_to("code.py")
    for command in ("init -q", "add .", "-c user.name=a -c user.email=a@example.invalid commit -qm Start"):
        subprocess.run(["git", *command.split()], cwd=tmp_path, env=children.environment(), check=True)
    (tmp_path / "later.md").write_text("# Later\n")
    index = asyncio.run(index_of_commit(Mirror(tmp_path / ".git"), "HEAD"))
    assert tools.pages(index) == "a b.md: Spaced\né.MD: Accent"


def test_an_editor_gets_the_same_tools_over_stdio_and_sees_edits(tmp_path):
    (tmp_path / "errors.md").write_text(ERRORS)
    arguments = ["-m", "forgehand_cli", "knowledge", "serve", str(tmp_path)]
    server = StdioServerParameters(command=sys.executable, args=arguments, env=children.environment())

    async def converse():
        async with stdio_client(server, sys.__stderr__) as streams, ClientSession(*streams) as editor:
            await editor.initialize()
            names = [tool.name for tool in (await editor.list_tools()).tools]
            before = await editor.call_tool("search", {"query": "swallowed cents"})
            (tmp_path / "money.md").write_text("# Money\n\nWhole cents.\n")
            after = await editor.call_tool("read", {"reference": "money.md#money"})
            return names, before.content[0].text, after.content[0].text

    names, before, after = asyncio.run(converse())
    assert names == ["search", "read", "pages"]
    assert before.startswith("[errors.md#never-swallow-exception]") and "Whole cents." in after
