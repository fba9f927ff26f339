"""The pipeline's steps in this process, on moto and a real Gitea, for what a whole run cannot be made to meet."""

import pytest

from forgehand.actions import project, tickets
from forgehand.autonomy.backlog import Backlog
from forgehand.autonomy.candidates import Candidate, Pool
from forgehand.autonomy.consensus import Vote, count
from forgehand.autonomy.history import earlier_runs
from forgehand.errors import Problem, Transient
from forgehand.runs.state import State
from forgehand.steps.visit import Visit
from forgehand.subjects import Subject
from forgehand.workflows.loading import load_catalog
from forgehand_cli.children import wait_until
from forgehand_cli.demo.stage import scripted, write_settings

NAMES = ("retried", "raced", "private", "off", "tracker", "one", "two", "closed")
TITLES = ["Split the parser", "Cache the rates"]


@pytest.fixture(scope="module")
def catalog(gitea, tmp_path_factory):
    projects = {name: {"repository": f"tickets/{name}"} for name in NAMES}
    projects["private"]["autonomous"] = {"ticket_repository": "tickets/raced"}
    for name in ("one", "two"):
        projects[name]["autonomous"] = {"ticket_repository": "tickets/tracker"}
    for name in NAMES:
        files = {".smithy/config.yml": f"workflows: {{autonomous: {name != 'off'}}}"}
        gitea.create_repository(f"tickets/{name}", files, ["smithy"])
    gitea.call("PATCH", "/repos/tickets/private", {"private": True})
    settings = {"model": scripted("http://127.0.0.1:9"), "projects": projects}
    return load_catalog(write_settings(gitea, tmp_path_factory.mktemp("tickets"), settings)[0])


@pytest.fixture
def visit_to(instance, new_run, gitea, monkeypatch):
    monkeypatch.setenv("FORGEHAND_DASHBOARD", "http://127.0.0.1")
    monkeypatch.setattr(instance, "secret", lambda *_: gitea.token("smithy"))

    def visit(name, number=1):
        subject, memo = Subject("main", f"tickets/{name}"), {"project": name, "dry_run": False}
        run = new_run(number, workflow="autonomous", subject=subject, step="WriteTickets", memo=memo)
        return Visit(instance, run, State.of(run), [], first_try=False)

    return visit


def agreed(visit):
    project.read.act(visit)
    about = {"reasoning": "Because.", "confidence": 9, "proposers": ["developer"]}
    pool = Pool(candidates=[Candidate(id=f"c{n}", title=title, **about) for n, title in enumerate(TITLES)])
    votes = [Vote(id=candidate.id, confidence=9, reason="") for candidate in pool.candidates]
    visit.keep("pool", pool.model_dump())
    visit.keep("tally", count(pool, [{"developer": votes}], {}).model_dump())
    return visit


def titles(gitea, name):
    return sorted(issue["title"] for issue in gitea.call("GET", f"/repos/tickets/{name}/issues"))


def test_a_ticket_whose_answer_was_lost_is_not_opened_twice(visit_to, gitea, monkeypatch):
    visit = agreed(visit_to("retried"))
    open_issue = visit.forge.open_issue

    def lose_the_answer(*arguments):
        open_issue(*arguments)
        raise Transient("The connection broke")

    monkeypatch.setattr(visit.forge, "open_issue", lose_the_answer)
    for _ in TITLES:
        with pytest.raises(Transient):
            tickets.write.act(visit_to("retried"))
    tickets.write.act(visit_to("retried"))

    assert titles(gitea, "retried") == sorted(TITLES)
    remembered = Backlog(visit.instance, visit.run, visit.run.subject).review()
    assert [ticket.proposers for ticket in remembered] == [["developer"]] * 2


def test_two_runs_at_once_write_each_ticket_once(visit_to, gitea):
    first, second = (agreed(visit_to("raced", number)) for number in (1, 2))
    with Backlog(first.instance, first.run, first.run.subject).alone(), pytest.raises(Transient):
        tickets.write.act(second)

    tickets.write.act(first)
    tickets.write.act(second)

    assert titles(gitea, "raced") == sorted(TITLES)


def test_repositories_that_share_a_tracker_do_not_use_up_each_others_tickets(visit_to, gitea):
    for number, name in enumerate(("one", "two", "tracker", "one")):
        tickets.write.act(agreed(visit_to(name, number)))

    assert titles(gitea, "tracker") == sorted(TITLES * 3)
    starts = [issue["body"].partition("]")[0] for issue in gitea.call("GET", "/repos/tickets/tracker/issues")]
    assert starts.count("About [`tickets/one`") == starts.count("About [`tickets/two`") == 2


def test_of_the_tickets_that_are_done_only_one_that_a_merge_fixed_may_return(visit_to, gitea):
    first, repository = agreed(visit_to("closed")), "/repos/tickets/closed"
    tickets.write.act(first)
    gitea.call("PATCH", f"{repository}/issues/2", {"assignees": ["smithy"], "state": "closed"})
    first.forge.commit_file("tickets/closed", "fix", "main", "a.py", "x = 1\n", "Split it")
    first.forge.open_pull("tickets/closed", "fix", "main", "Split it", "Closes #1", draft=False)
    wait_until(lambda: gitea.call("GET", f"{repository}/pulls/3")["mergeable"], "the check for conflicts")
    gitea.call("POST", f"{repository}/pulls/3/merge", {"Do": "merge"})
    gitea.call("PATCH", f"{repository}/issues/1", {"state": "closed"})

    tickets.write.act(agreed(visit_to("closed", 2)))

    fates = [ticket.fate for ticket in Backlog(first.instance, first.run, first.run.subject).review()]
    assert fates == ["untouched", "done", "done"] and titles(gitea, "closed") == TITLES[:1]


def test_a_private_or_internal_repository_gets_no_public_tickets(visit_to, monkeypatch):
    visit = visit_to("private")
    with pytest.raises(Problem, match="tickets/raced is more public than tickets/private"):
        project.read.act(visit)

    visit = visit_to("private")
    monkeypatch.setattr(visit, "repository", visit.repository.model_copy(update={"private": False, "internal": True}))
    with pytest.raises(Problem, match="more public"):
        project.read.act(visit)


def test_the_roles_read_nothing_of_a_run_in_a_more_private_repository(instance, new_run):
    new_run(1, title="Plain")
    new_run(2, title="A private lesson", memo={"discreet": True})
    assert [run["title"] for run in earlier_runs(instance, new_run(3), 10)] == ["Plain"]


def test_a_repository_may_turn_the_pipeline_off(visit_to):
    assert project.read.act(visit_to("off")) == "turned_off"
