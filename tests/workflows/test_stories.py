from types import SimpleNamespace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from forgehand.stories.progress import state_of
from forgehand.stories.split import Split, diagram
from tests.support.stories import part

API = "acme/api"


def split_of(*parts, **more):
    return Split(summary="All.", parts=parts, **more)


@pytest.mark.parametrize(
    ("split", "words"),
    [
        (split_of(), "from 1 to 100 parts"),
        (split_of(*(part(str(n), API) for n in range(101))), "this one has 101"),
        (split_of(part("a", "evil/api")), "evil/api, which is not listed"),
        (split_of(part("a", API, "b")), "`b`, which is no part"),
        (split_of(part("a", API, "a")), "cycle: a → a"),
        (split_of(part("a", API, "c"), part("b", API, "a"), part("c", API, "b")), "cycle"),
        (split_of(part("a", API), part("a", API)), "used for 2 parts"),
        (split_of(part("a", API) | {"title": " "}), "needs an id, a title and a body"),
        (split_of(part("a", API) | {"body": "x" * 60_000}), "Shorten it"),
        (split_of(part("a", API), contracts=[{"name": "C", "parts": ["z"], "text": "."}]), "names `z`"),
    ],
)
def test_a_wrong_split_is_objected_to(split, words):
    [fault] = split.faults([API])
    assert words in fault


@given(st.data(), st.integers(1, 12))
def test_any_split_without_a_cycle_is_accepted_and_put_in_order(data, count):
    earlier = [data.draw(st.sets(st.integers(0, n - 1))) if n else () for n in range(count)]
    split = split_of(*data.draw(st.permutations([part(str(n), API, *map(str, e)) for n, e in enumerate(earlier)])))
    assert not list(split.faults([API]))
    ids = [each.id for each in split.in_order()]
    assert len(ids) == count
    assert all(ids.index(other) < ids.index(each.id) for each in split.parts for other in each.depends_on)


def test_a_title_stays_text_in_the_diagram():
    [_, node] = diagram(split_of(part("end", API) | {"title": '"]\nclick <b>`'}).parts).splitlines()
    assert node == '  n1["1. #34;#93; click #60;b#62;#96;"]'


@pytest.mark.parametrize(
    ("issue", "pull", "child", "state"),
    [
        ("open", "merged", "cancelled", "delivered"),
        ("open", "closed", "cancelled", "cancelled"),
        ("open", "ready", "failed", "failed"),
        ("open", "ready", "done", "ready"),
        ("open", "closed", "done", "cancelled"),
        ("open", "draft", "waiting", "in_review"),
        ("done", "draft", "cancelled", "delivered"),
        ("rejected", "draft", "cancelled", "rejected"),
        ("open", None, None, "blocked"),
    ],
)
def test_a_part_is_delivered_only_by_a_merge_or_by_being_closed_as_done(issue, pull, child, state):
    issue = SimpleNamespace(open=issue == "open", rejected=issue == "rejected")
    pull = pull and SimpleNamespace(state="open" if pull in ("draft", "ready") else pull, draft=pull == "draft")
    child = child and SimpleNamespace(status=child, open=child == "waiting", gate=None, pull=pull)
    assert state_of("blocked", issue, pull, child) == state
