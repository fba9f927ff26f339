import json
from types import SimpleNamespace

import pytest

from forgehand_worker.reporter import Reporter

KEY = "ghp_" + "a1" * 18


def shown(text):
    reporter = Reporter(None, SimpleNamespace(token="the-proxys-token", meter=SimpleNamespace(total_usd=0)))
    reporter.say("tool", text)
    return reporter._next_report("job").lines[0].text


@pytest.mark.parametrize("before", ["", "KEY=", "one\n", "one\t"])
def test_a_key_in_a_tools_input_is_redacted_wherever_it_stands(before):
    assert json.loads(shown(json.dumps({"content": before + KEY}))) == {"content": f"{before}[redacted]"}


def test_a_word_that_ends_like_a_keys_start_is_kept():
    assert shown("task-list-of-everything-to-be-done") == "task-list-of-everything-to-be-done"
