"""What a run asks of GitHub, counted by its fake, against the limits of one account or installation."""

import pytest

from tests.forges.flow import Flow, connectors
from tests.forges.site import running_sites

WRITES_AN_HOUR, REQUESTS_AN_HOUR, REPOSITORIES = 500, 5000, 50
PLAIN = ["plan", "implement", "merge"]
BUSY = ["plan", "revise", "implement", "fix_ci", "answer_review", "architect_reviews", "merge"]


@pytest.fixture
def site(request, tmp_path_factory):
    with running_sites(request, tmp_path_factory) as site:
        yield site("github-app")


@pytest.fixture
def settings(site):
    return connectors([site])[0]


@pytest.fixture
def variables(site):
    return connectors([site])[1]


def counted(site, start, actor):
    """Git and an App's own calls are outside both limits, and so is a request that is answered with 304."""
    own = [call for call in site.fake.calls[start:] if call.user == site.apps[actor].user and hasattr(call, "token")]
    return sum(call.method != "GET" for call in own), sum(call.status != 304 for call in own)


def bench_calls_a_run(stage, agents, site, figure):
    for name, stretches in [("plain", PLAIN), ("busy", BUSY)]:
        start, flow = len(site.fake.calls), Flow(stage, agents, site)
        for stretch in stretches:
            getattr(flow, stretch)()
        writes, requests = counted(site, start, "smithy")
        figure(
            f"Smithy's writes, {name} run",
            writes,
            "calls",
            WRITES_AN_HOUR / REPOSITORIES,
            "a run an hour in each of 50",
        )
        figure(f"Smithy's counted requests, {name} run", requests, "calls", REQUESTS_AN_HOUR / REPOSITORIES)
        figure(f"Ceiling, {name} runs", min(WRITES_AN_HOUR / writes, REQUESTS_AN_HOUR / requests), "an hour")
    figure("The Architect's writes, busy run", counted(site, start, "architect")[0], "calls")
