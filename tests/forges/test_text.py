"""Whatever an agent writes, the posted text pings nobody, closes nothing, commands nothing and loads nothing."""

import re
from html.parser import HTMLParser

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from forgehand.forges.text import defuse, fit, one_line

FORGE = MarkdownIt("commonmark").enable(["table", "strikethrough"])
MARKER, NOTICE = "<!-- forgehand 1 -->", "*[The rest.](https://example.invalid)*"
PIECES = [
    *["@team", "@", "team", "&#64;", "&commat;", "closes #11", "Fixes: a/b#11", "/close", "/", "<img src=x>", "<!--"],
    *[
        "-->",
        "![x](y)",
        "!",
        "[x]",
        "(y)",
        "[x]: y",
        "[",
        "]",
        "](",
        ")",
        "`",
        "`",
        "``",
        "```",
        "~~~",
        "\\",
        "|",
        "|-|",
    ],
    *["\n", "\n", "\n\n", "\r", " ", "    ", "\t", "> ", "- ", "1. ", "# ", "===", "*", "_", "a", '"', MARKER, "\0"],
]
texts = st.lists(st.sampled_from(PIECES), max_size=14).map("".join)


class Shown(HTMLParser):
    """What a forge's filters see: the pieces of text outside code, the tags, and the comments."""

    def __init__(self, text):
        super().__init__()
        self.prose, self.tags, self.comments, self._in_code = [], set(), [], 0
        self.feed(FORGE.render(text))

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self._in_code += tag == "code"

    def handle_endtag(self, tag):
        self._in_code -= tag == "code"

    def handle_data(self, data):
        self.prose += [] if self._in_code else [data]

    def handle_comment(self, data):
        self.comments.append(f"<!--{data}-->")


def assert_harmless(text):
    shown = Shown(f"{text}\n\n{MARKER}")
    assert not any(re.search(r"(?<![A-Za-z0-9])@\w", piece) for piece in shown.prose)
    assert not re.search(r"(?i)\b(closes|fixes):? \S*#\d", text)
    assert "img" not in shown.tags and shown.comments == [MARKER] and "<!-- forgehand" not in text
    paragraphs = (token.content for token in FORGE.parse(text) if token.type == "inline" and token.level == 1)
    assert not any(re.match(r"/\w", line) for each in paragraphs for line in each.splitlines()[1:])
    assert not re.match(r"/\w", text)


@settings(max_examples=1500)
@given(texts)
@example("@\\_team")
def test_any_text_is_made_harmless(text):
    assert_harmless(defuse(text))


@settings(max_examples=500)
@given(texts, texts, st.integers(0, 60))
def test_a_text_cut_anywhere_fits_stays_harmless_and_says_so(start, end, place):
    limit = len(NOTICE) + 200 + place
    cut = fit(defuse(f"{start}{end}\n{'filler ' * 60}"), limit, NOTICE)
    assert len(cut) <= limit and "The rest." in Shown(cut).prose
    assert_harmless(cut)


@given(texts | st.text(), st.integers(2, 80))
def test_a_title_is_one_short_harmless_line(text, limit):
    line = one_line(text, limit)
    assert len(line) <= limit and len(line.splitlines()) <= 1
    assert not re.search(r"(?i)(?<![a-z0-9])@[a-z]|\bcloses #\d", line)


@pytest.mark.parametrize(
    "text",
    [
        "Mail a@example.invalid about #11, or see [the docs](https://example.invalid/a?b=1&c=2).",
        "Use `@cache` and `List<int>` in `/usr/bin`.",
        "```python\n@cache\ndef f() -> '<b>': ...\n```",
        "- one\n\n  ~~~\n  /close @team\n  ~~~",
        "This fixes the parser, and 1/2 of it is done!",
    ],
)
def test_code_and_ordinary_prose_are_left_as_they_are(text):
    assert defuse(text) == text


def test_an_address_with_an_at_sign_still_leads_to_its_page():
    assert (
        defuse("See https://example.invalid/@acme/ui, @team") == "See https://example.invalid/%40acme/ui, @\u200bteam"
    )


@pytest.mark.parametrize(
    "order",
    [
        "Closes #11",
        "this RESOLVED: acme/other#11",
        "fixes GH-11",
        "Fixed https://github.com/acme/app/issues/11",
        "Implements issue #11",
        "closes\n#11",
        "`closes #11`",
        f"Closes{' ' * 12}issues  #11",
        "Fixes ABC-12, #11",
        "Closes GL-11",
        "Closes [issue:11]",
        "Fixes [#11](https://example.invalid)",
        "Fixes [the crash](https://github.com/acme/app/issues/11)",
        "Resolves https://gitlab.com/acme/app/-/issues/incident/11",
    ],
)
def test_text_in_one_pull_request_cannot_close_another_issue(order):
    for safe in (defuse(order), one_line(order)):
        assert "\u200b" in safe and safe.replace("\u200b", "").split() == order.split()


@pytest.mark.parametrize(
    "text",
    ["word " * 14_000, "A line.\n" * 8750, "```\n" + "@code\n" * 12_000, "`" * 70_000, "~" * 30_000 + "\nx" * 20_000],
    ids=["one line", "lines", "code", "backticks", "a long fence"],
)
def test_seventy_thousand_characters_are_cut_to_githubs_limit_with_a_link_to_the_rest(text):
    cut = fit(defuse(text), 65_536, NOTICE)
    assert len(cut) <= 65_536 and "The rest." in Shown(cut).prose
    assert text[0] in "`~" or len(cut) > 65_000
