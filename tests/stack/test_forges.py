"""One instance with a connector for each fake forge, beside the one for Gitea."""

import pytest

from tests.forges.fakes.server import Answer
from tests.forges.flow import SMITHY, Flow, connectors
from tests.forges.site import running_sites, site_starters, watched

# That fixture cancels the runs that a test leaves open.
pytestmark = pytest.mark.usefixtures("new_repository")

# Machine users differ from Apps only in ways that the contract suite covers.
FAKES = [name for name in site_starters() if name not in ("gitea", "github-server")]


@pytest.fixture(scope="module")
def fakes(request, tmp_path_factory):
    with running_sites(request, tmp_path_factory) as site:
        yield {name: site(name) for name in FAKES}


@pytest.fixture
def settings(fakes):
    return connectors(fakes.values())[0]


@pytest.fixture
def variables(fakes):
    return connectors(fakes.values())[1]


@pytest.fixture(params=FAKES)
def site(request, fakes):
    yield from watched(fakes[request.param])


def test_the_whole_workflow_runs_with_ci_and_reviews(stage, agents, site):
    flow = Flow(stage, agents, site)
    flow.plan()
    flow.revise()
    flow.implement()
    flow.fix_ci()
    flow.answer_review()
    flow.architect_reviews()
    flow.merge()


def test_a_run_outlasts_a_rate_limit_and_a_comment_whose_answer_was_lost(stage, agents, fakes):
    flow = Flow(stage, agents, fakes["github-app"])
    limit = Answer(403, {"message": "You have exceeded a secondary rate limit."}, {"Retry-After": "6"})
    flow.site.fake.fail(limit, when=lambda call: call.method == "PUT")
    flow.site.fake.fail(
        None, when=lambda call: b"Greet the world." in call.content and "comments" in call.path, carried_out=True
    )
    flow.plan()
    assert len(flow.said(flow.issue, "Greet the world.")) == 1
    puts = [call for call in flow.site.fake.calls if call.method == "PUT" and flow.name in call.path]
    assert [call.status for call in puts] == [403, 201]
    waits = [entry["text"] for entry in flow.thread.timeline(SMITHY) if entry["name"] == "forge.unavailable"]
    assert "connector github-app is limiting the rate" in waits[0] and "Check its url" in waits[1]


def test_a_missing_permission_ends_the_run_with_the_connector_and_the_fix(stage, agents, fakes, monkeypatch):
    monkeypatch.setitem(fakes["github-app"].apps["smithy"].permissions, "contents", "read")
    flow = Flow(stage, agents, fakes["github-app"])
    flow.person.comment(flow.issue, "@acme-smithy please")
    flow.reaches(None, "failed")
    reason = flow.hears(flow.issue, "I had to stop").text
    assert "connector github-app" in reason and "Grant it the permission contents=write" in reason
