from pathlib import Path
from types import SimpleNamespace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from forgehand.autonomy.backlog import fate_of
from forgehand.autonomy.candidates import Candidate, Finding, Pool, pool
from forgehand.autonomy.consensus import Vote, count
from forgehand.autonomy.roles import Standing, roles_in, triage
from forgehand.autonomy.tickets import Ticket
from forgehand.config.reading import ConfigError
from forgehand.workflows.loading import load_catalog
from forgehand.workflows.prompts import Prompts

CONNECTOR = """
  {name}:
    provider: {provider}
    url: https://git.example.com
    repositories: [acme/*]
    webhook_secret: {{env: HOOK}}
    actors: {{smithy: {{username: smithy, token: {{env: TOKEN}}}}}}
"""
PROJECT = """
projects:
  my-api:
    repository: acme/api
    pipeline: autonomous
    trigger:
      schedule: "0 8 * * 1"         # every Monday 8am
    autonomous:
      max_tickets: 3
      min_confidence: 7
      lookback_runs: 10
      roles: auto
      ticket_provider: github
"""


@pytest.fixture
def load(tmp_path):
    def loaded(project=PROJECT, **connectors):
        listed = (CONNECTOR.format(name=n, provider=p) for n, p in (connectors or {"main": "github"}).items())
        text = f"model: {{api_key: {{env: KEY}}}}\nconnectors:{''.join(listed)}{project}"
        Path(tmp_path, "forgehand.yml").write_text(text)
        return load_catalog(tmp_path / "forgehand.yml")

    return loaded


def test_tickets_go_to_the_connector_of_the_named_provider(load):
    settings = load().settings
    assert settings.projects["my-api"].tracker(settings.connectors) == ("main", "acme/api")
    settings = load(PROJECT + "    connector: own\n", own="gitea", hub="github").settings
    assert settings.projects["my-api"].tracker(settings.connectors) == ("hub", "acme/api")


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("acme/api", "other/api", "other/api is not served"),
        ("github", "jira", r"`ticket_provider` fits no connector. Choose from: main \(github\)"),
        ("* * 1", "1 * 1", r"line \d+: projects.my-api.trigger.schedule: EventBridge takes"),
        ("# every", "\n      timezone: Mars/Olympus #", "no time zone Mars/Olympus"),
        ("pipeline: autonomous", "pipeline: smithy-development", "starts_when: schedule"),
        ("roles: auto", "roles: [Product Owner, architekt]", "Did you mean architect"),
    ],
)
def test_a_mistake_in_a_project_is_named_before_the_deploy(load, old, new, message):
    with pytest.raises(ConfigError, match=message):
        load(PROJECT.replace(old, new))


def candidates(ids):
    blank = {"reasoning": "Because.", "confidence": 8}
    return Pool(candidates=[Candidate(id=id, title=id, proposers=[f"for-{id}"], **blank) for id in ids])


def ballots(*orders, **remarks):
    return {
        f"role{n}": [Vote(id=id, confidence=9, reason="", **remarks.get(id, {})) for id in order]
        for n, order in enumerate(orders)
    }


@given(st.integers(1, 5).flatmap(lambda n: st.lists(st.permutations("abcde"[:n]), min_size=1, max_size=4)))
def test_consensus_is_the_same_top_three_in_the_order_of_their_ranks(orders):
    agreed = count(candidates(orders[0]), [ballots(*orders)], {}).agreed
    assert (agreed is not None) == all(sorted(order[:3]) == sorted(orders[0][:3]) for order in orders)
    if agreed:
        sums = [sum(order.index(finding.id) for order in orders) for finding in agreed]
        assert sums == sorted(sums) and {finding.id for finding in agreed} == set(orders[0][:3])


def test_naming_a_candidate_twice_or_too_few_is_no_consensus():
    assert count(candidates("abc"), [ballots("aab", "aba")], {}).agreed is None


def test_the_better_accepted_proposer_wins_a_tie():
    agreed = count(candidates("ab"), [ballots("ab", "ba")], {"for-b": 0.8}).agreed
    assert [(finding.id, finding.agreement, finding.priority) for finding in agreed] == [
        ("b", 0.75, "medium"),
        ("a", 0.75, "medium"),
    ]


def test_twins_do_not_split_the_vote_and_pass_on_their_secrecy():
    remarks = {"d": {"same_as": "a", "security": True}, "e": {"same_as": "d"}, "b": {"same_as": "b"}}
    first, *_ = count(candidates("abcde"), [ballots("abcde", "edbca", **remarks)], {}).agreed
    assert (first.id, first.proposers, first.security) == ("a", ["for-a", "for-d", "for-e"], True)


def test_the_twin_of_a_repeat_goes_with_it():
    tally = count(candidates("abc"), [ballots("abc", "bac", b={"same_as": "a", "repeats": 7})], {})
    assert [finding.id for finding in tally.agreed] == ["c"]


@pytest.mark.parametrize(
    ("title", "fate", "blocked"),
    [
        ("ADDING a retry for failed uploads.", "dismissed", True),
        ("Retrying failed uploads: add it", "accepted", True),
        ("Add automatic retries to failed uploads", "untouched", True),
        ("Add retries to failed downloads", "dismissed", False),
        ("Add retries to failed uploads", "done", True),
    ],
)
def test_what_is_open_or_dismissed_is_not_pooled(title, fate, blocked):
    earlier = Ticket(number=1, url="", title="Add retries to failed uploads", paths=["a.py"], fate=fate)
    finding = Finding(title=title, reasoning="Because.", confidence=9, paths=["a.py"])
    assert bool(pool({"developer": [finding]}, {"a.py": "a.py"}, [earlier]).dropped) == blocked


def test_triage_goes_by_the_project_and_by_what_people_accepted(load, tmp_path):
    (folder := tmp_path / "own/roles/autonomous").mkdir(parents=True)
    (folder / "Data Steward.md").write_bytes(b"\xef\xbb\xbf---\r\nNeeds: History\r\n---\r\nYou guard the data.")
    roles = roles_in(load(PROJECT + "workflow: {folder: own}").prompts)

    def seated(signals, runs=1, **standings):
        return {seat.role for seat in triage(roles, ["auto"], signals, standings, runs) if seat.seated}

    poor = Standing(dismissed=5)
    assert seated(set()) == seated(set(), architect=poor) == {"architect", "developer"}
    assert seated({"history", "security"}) == set(roles)
    assert seated({"history"}, architect=poor) == {"developer", "product-owner", "data-steward"}
    assert "architect" in seated({"history"}, runs=4, architect=poor)


@pytest.mark.parametrize(
    ("issue", "pull", "fate"),
    [
        ({"open": True}, None, "untouched"),
        ({"open": True}, ("open", "Closes #70"), "untouched"),
        ({"open": True}, ("open", "Closes #7"), "accepted"),
        ({"open": True, "labels": ["Smithy"]}, None, "accepted"),
        ({}, None, "dismissed"),
        ({}, ("merged", 'Bump it: <a href="https://up/7">#7</a>, [#7](https://up/7)'), "dismissed"),
        ({"completed": True}, None, "done"),
        ({}, ("merged", "Closes #7"), "done"),
        ({"assignees": ["ada"]}, None, "done"),
        ({"assignees": ["smithy"]}, ("closed", "Closes #7"), "dismissed"),
        ({"assignees": ["ada"], "rejected": True}, None, "dismissed"),
    ],
)
def test_a_ticket_has_the_fate_that_the_forge_shows(issue, pull, fate):
    plain = {"open": False, "rejected": False, "completed": False, "assignees": [], "labels": []}
    found = SimpleNamespace(subject=SimpleNamespace(number=7), url="https://forge/issues/7", **plain | issue)
    pulls = [SimpleNamespace(state=pull[0], title="", body=pull[1])] if pull else []
    assert fate_of(found, "untouched", pulls, {"smithy"}) == fate


def test_the_roles_are_told_which_tickets_may_return(load):
    tickets = [Ticket(number=n, url="", title="Do it", fate="done", fixed=n == 1).model_dump() for n in (1, 2)]
    documents = {
        "repository": {"name": "acme/api"},
        "source": {"commit": "abc", "branch": "main"},
        "stack": {"languages": [], "frameworks": [], "build_systems": []},
        "context": {"notes": []},
        "code_map": {"text": ""},
        "history": {"runs": [], "pulls": [], "reopened": [], "tickets": tickets},
    }
    told = Prompts(load().prompts).render("prompts/autonomous/project.md", documents)
    assert 'number="1" fate="done" fixed=' in told and 'number="2" fate="done">' in told
