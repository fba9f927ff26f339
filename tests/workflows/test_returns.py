"""What an agent step returns is public, since people write prompts for it."""

import json
from types import SimpleNamespace

import pytest

from forgehand.returns import Returns, find_returns

PUBLIC = {
    "plan": {"plan": "Do.", "open_questions": ["Why?"]},
    "work": {"summary": "Done.", "replies": [{"id": "7", "text": "Yes."}]},
    "review": {
        "summary": "Fine.",
        "comments": [{"path": "a.py", "line": 1, "severity": "low", "text": "Odd.", "guideline": "style.md"}],
    },
    "lesson": {"summary": "Learnt."},
    "split": {
        "summary": "One.",
        "parts": [{"id": "a", "repository": "acme/api", "title": "A", "body": "Do.", "depends_on": []}],
    },
    "findings": {"findings": [{"title": "A", "reasoning": "So.", "confidence": 7, "paths": ["a.py"]}]},
    "ranking": {"ranking": [{"id": "c1", "confidence": 10, "reason": "So."}]},
}


def assert_asks_for(schema, answer):
    assert set(schema["required"]) <= answer.keys() <= schema["properties"].keys()
    for name, value in answer.items():
        if isinstance(value, list) and value and isinstance(value[0], dict):
            assert_asks_for(schema["properties"][name]["items"], value[0])


@pytest.mark.parametrize("name", PUBLIC)
def test_the_public_fields_are_enough_and_are_spelt_out_in_the_schema(name):
    returns = find_returns(name)
    returns.model.model_validate(PUBLIC[name])
    schema = Returns.schema(returns, None, [])
    assert_asks_for(schema, PUBLIC[name])
    assert '"$' not in json.dumps(schema)


def test_a_known_set_is_listed_at_its_field():
    visit = SimpleNamespace(documents={"repositories": {"usable": [{"name": "acme/api"}]}})
    work, split = (find_returns(name).schema(visit, [SimpleNamespace(id="7")]) for name in ("work", "split"))
    assert work["properties"]["replies"]["items"]["properties"]["id"]["enum"] == ["7"]
    assert split["properties"]["parts"]["items"]["properties"]["repository"]["enum"] == ["acme/api"]
