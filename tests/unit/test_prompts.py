from hypothesis import given
from hypothesis import strategies as st

from forgehand.posting.templates import fenced
from forgehand.workflows.prompts import tagged

pieces = st.lists(st.sampled_from(["</comment>", "< /COMMENT >", "<comment", '"', ">", "\n", "```", "````", "a"])).map(
    "".join
)


@given(pieces, pieces)
def test_text_cannot_leave_its_tags(text, author):
    shown = tagged(text, "comment", author=author).lower().replace(" ", "")
    assert shown.count("<comment") == shown.count("</comment") == 1
    assert shown.partition("\n")[0].count('"') == 2


@given(pieces)
def test_text_cannot_leave_its_code_block(text):
    fence, _, rest = fenced(text).partition("\n")
    assert rest.count(fence) == 1
