import json

import pytest

from forgehand.jobs import ModelAccess
from forgehand_worker.confinement.egress import is_public
from forgehand_worker.model.meter import Meter, Tab
from forgehand_worker.model.upstream import upstream_for


@pytest.mark.parametrize("chunk", [1, 7, 10_000])
def test_a_stream_costs_the_same_however_it_is_cut(chunk):
    usage = {
        "input_tokens": 1000,
        "cache_read_input_tokens": 10_000,
        "cache_creation_input_tokens": 400,
        "output_tokens": 1,
    }
    events = [
        {"message": {"usage": usage}},
        {"delta": {"text": '"usage"'}},
        {"usage": {"output_tokens": 100, "input_tokens": None}},
    ]
    stream = "".join(f"event: x\r\ndata: {json.dumps(event)}\r\n\r\n" for event in events).encode()
    meter = Meter()
    tab = Tab(meter, "claude-sonnet-5")
    read = upstream_for(ModelAccess(provider="anthropic", base_url="", credentials={}, prices={})).stream_reader()
    for start in range(0, len(stream), chunk):
        for event in read(stream[start : start + chunk]):
            tab.note(event)
    assert meter.total_usd == pytest.approx(((1000 + 1000 + 500) * 3 + 100 * 15) / 1e6)


def test_an_unknown_model_counts_as_the_dearest_unless_it_is_given_a_price():
    meter, usage = Meter(), {"output_tokens": 1_000_000}
    assert meter.cost("new-model", usage) == 75
    meter.prices = {"new": (1, 2)}
    assert meter.cost("new-model", usage) == 2


def test_only_public_addresses_count_as_public():
    assert not any(
        map(is_public, ["127.0.0.1", "10.0.0.1", "169.254.0.1", "100.64.0.1", "0.0.0.0", "::1", "::ffff:10.0.0.1"])
    )
    assert is_public("93.184.216.34")
