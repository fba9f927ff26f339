"""A sweep, with the real adapter, over a network on which the forge never answers."""

import time

import httpx

from forgehand.sweeping.sweeper import sweep


def test_a_forge_that_hangs_costs_each_sweep_two_timeouts_however_many_runs_it_has(instance, new_run, monkeypatch):
    asked = []

    def hang(_, request):
        asked.append(request)
        raise httpx.ReadTimeout("timed out")

    monkeypatch.setattr(httpx.HTTPTransport, "handle_request", hang)
    monkeypatch.setattr(instance, "secret", lambda *_: "token")
    monkeypatch.setattr("forgehand.runs.executions.is_running", lambda *_: False)
    runs = [new_run(number, status="cancelled", ended_at=time.time()) for number in range(1, 5)]
    for sweeps in (1, 2):
        sweep(instance, time.time())
        assert len(asked) == 2 * sweeps
    assert all(instance.timeline.has_milestone(run, "run.cancelled", "") for run in runs)
    assert len(instance.runs.unsettled()) == len(runs)
