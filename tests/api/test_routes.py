import re
import time

import jwt
import pytest
from jwt.utils import base64url_encode

from forgehand.jobs import Line
from forgehand.runs import spending, steering, transcript
from forgehand.runs.documents import Documents
from forgehand.runs.run import Gate, Lease
from forgehand.subjects import Subject
from forgehand_cli.local.sign_in import Issuer
from forgehand_functions import broker

GATE = Gate(id="approval/4/plan/0", name="plan", revision=2, after="", subject=Subject("main", "acme/app", "issue", 1))


def refusal(answer, status=409):
    assert answer.status_code == status, answer.text
    return answer.json()["message"]


def pages(api, path, field, **query):
    page = {"next": None}
    while True:
        page = api.get(path, params=query | ({"next": page["next"]} if page["next"] else {})).raise_for_status().json()
        yield page[field]
        if not page["next"]:
            return


def test_every_route_refuses_a_bad_token_and_a_viewer_cannot_steer(api, api_with, issuer, new_run, tmp_path):
    run = new_run(gate=GATE)
    paths = api.get("/openapi.json").json()["paths"]
    routes = [(method, re.sub(r"{\w+}", run.id, path[4:])) for path, methods in paths.items() for method in methods]
    assert ("post", f"/runs/{run.id}/approve") in routes
    claims = jwt.decode(issuer.token("ada"), options={"verify_signature": False})
    bad = {
        "missing": "",
        "expired": issuer.token("ada", seconds=-1),
        "another key's": Issuer(tmp_path / "key.pem", "http://127.0.0.1", "forgehand").token("ada"),
        "unsigned": jwt.encode(claims, None, "none", {"kid": "local"}),
        "a worker's": f"{run.id}-1.{'w' * 43}",
    }
    for method, path in [*routes, ("get", "/openapi.json"), ("get", "/nothing")]:
        for kind, token in bad.items():
            assert api_with(token).request(method, path).status_code == 401, (method, path, kind)
    viewer = api_with(issuer.token("vic", operator=False))
    for method, path in routes:
        assert (viewer.request(method, path).status_code == 403) == (method != "get"), (method, path)


@pytest.mark.parametrize("setting", ["ISSUER", "CLIENT"])
def test_a_token_for_another_pool_or_client_is_refused(api, monkeypatch, setting):
    monkeypatch.setenv(f"FORGEHAND_{setting}", "other")
    assert "Sign in again" in refusal(api.get("/runs"), 401)


def test_runs_are_listed_newest_first_through_every_filter_and_page(api, new_run):
    for number in range(1, 8):
        ended = {"status": "failed", "ended_at": 1.0, "settled": True} if number % 2 else {"status": "waiting"}
        new_run(number, "Acme/Web" if number > 5 else "acme/app", title=f"Größe, {number % 3}!", **ended)

    def numbers(**query):
        return [run["number"] for page in pages(api, "/runs", "runs", limit=2, **query) for run in page]

    assert numbers() == [7, 6, 5, 4, 3, 2, 1]
    assert numbers(status="failed") == [7, 5, 3, 1]
    assert numbers(status="open") == numbers(status="waiting") == [6, 4, 2]
    assert numbers(repository="acme/web") == [7, 6]
    assert numbers(repository="acme/web", status="open") == [6]
    assert numbers(q="1! GRÖSSE,") == [7, 4, 1]
    assert numbers(q="app#3") == [3]
    assert numbers(workflow="other") == []


def test_bad_input_is_named(api, new_run):
    path = f"/runs/{new_run(gate=GATE).id}"
    for part in ("", "/timeline", "/transcript", "/documents/plan"):
        assert "no run nothing" in refusal(api.get(f"/runs/nothing{part}"), 404)
    assert "query.next" in refusal(api.get(f"{path}/timeline?next=x"), 422)
    assert "query.status" in refusal(api.get("/runs?status=x"), 422)
    assert "query.month" in refusal(api.get("/spending?month=2026-13"), 422)
    assert "text" in refusal(api.post(f"{path}/messages", json={"text": " "}), 422)
    assert "20000" in refusal(api.post(f"{path}/messages", json={"text": "x" * 20_001}), 422)
    assert "revison" in refusal(api.post(f"{path}/approve", json={"revison": 1}), 422)
    for headers in ({}, {"content-type": "application/json"}, {"content-type": "application/x-www-form-urlencoded"}):
        for content in ("{", '{"revision": 1}', "[1]"):
            assert api.post(f"{path}/approve", content=content, headers=headers).is_client_error, (headers, content)
    assert api.get(f"{path}/timeline").json() == {"entries": [], "next": None}


@pytest.mark.parametrize("depth", [150, 100_000])
def test_deeply_nested_json_is_refused(api, api_with, new_run, depth):
    path, nest = f"/runs/{new_run(gate=GATE).id}", "[" * depth + "]" * depth
    for operation in ("hello", "spare"):
        event = {"pathParameters": {"operation": operation}, "headers": {}, "body": f'{{"ticket": {nest}}}'}
        assert broker.handler(event, None)["statusCode"] == 400
    refusal(api_with(f"{base64url_encode(nest.encode()).decode()}.e30.e30").get("/runs"), 401)
    for route in ("/runs", f"{path}/approve", f"{path}/takeover", f"{path}/messages"):
        for content in (nest, f'{{"text": {nest}}}'):
            assert "body" in refusal(api.post(route, content=content), 422)


def test_a_number_or_a_character_that_python_cannot_hold_is_refused(api, new_run):
    path = f"/runs/{new_run(gate=GATE).id}"
    assert "body" in refusal(api.post(f"{path}/approve", content=f'{{"revision": {"9" * 5000}}}'), 422)
    assert "body" in refusal(api.post("/runs", content=r'{"project": "\ud800"}'), 422)


@pytest.mark.parametrize("kind", ["application/x-www-form-urlencoded", "text/plain;charset=UTF-8"])
def test_a_plain_client_need_not_say_that_its_body_is_json(api, issuer, new_run, kind):
    path = f"/runs/{new_run(gate=GATE).id}"
    headers = {"content-type": kind, "authorization": f"bearer {issuer.token('ada')}"}
    assert "You saw revision 1" in refusal(api.post(f"{path}/approve", content='{"revision": 1}', headers=headers))
    api.post(f"{path}/approve", content='{"revision": 2}', headers=headers).raise_for_status()
    api.post(f"{path}/takeover", headers=headers).raise_for_status()


def test_a_long_history_comes_whole_in_pages_that_lambda_can_return(api, instance, new_run):
    run = new_run()
    for number in range(5):
        instance.timeline.milestone(run, "noted", number)
    for number in range(12):
        transcript.append(instance, run.id, 1, number, "1.0.0", [Line(kind="text", text="😀" * 60_000, at=number)])
    entries = list(pages(api, f"/runs/{run.id}/timeline", "entries", limit=2))
    assert [[entry["seq"] for entry in page] for page in entries] == [[1, 2], [3, 4], [5]]
    batches = list(pages(api, f"/runs/{run.id}/transcript", "batches"))
    assert len(batches) == 3
    assert [batch["lines"][0]["at"] for page in batches for batch in page] == list(range(12))


def test_documents_workflows_and_spending_can_be_read(api, instance, new_run):
    run = new_run(revisions={"plan": 2})
    for revision in (1, 2):
        Documents(instance, run).write("plan", revision, {"plan": f"Plan {revision}"})
        run = spending.record(instance, run, revision, time.time(), 1.5)
    path = f"/runs/{run.id}/documents"
    assert api.get(f"{path}/plan").json() == {"name": "plan", "revision": 2, "document": {"plan": "Plan 2"}}
    assert api.get(f"{path}/plan?revision=1").json()["document"] == {"plan": "Plan 1"}
    assert "no revision 3" in refusal(api.get(f"{path}/plan?revision=3"), 404)
    assert "no document" in refusal(api.get(f"{path}/work"), 404)
    assert [(row["repository"], row["usd"]) for row in api.get("/spending").json()["spent"]] == [("acme/app", 3)]
    steps = {step["name"]: step for step in api.get(f"/workflows/{run.workflow}").json()["steps"]}
    assert steps["approval"]["kind"] == "gate" and steps["approval"]["routes"]["issue.commented"] == "plan"


def test_only_the_plan_that_was_seen_is_approved_and_only_once(api, instance, new_run):
    run = new_run(gate=GATE)
    path, seen = f"/runs/{run.id}/approve", {"gate": steering.gate_id(run), "revision": 2}
    assert "revision 2 of the plan" in refusal(api.post(path, json={"revision": 1}))
    new_run(attempt=2)
    assert "moved on" in refusal(api.post(path, json=seen))
    api.post(path).raise_for_status()
    assert "already been approved" in refusal(api.post(path))
    [entry] = instance.timeline.after(run.id, 0)
    assert (entry.name, entry.by, entry.event.target) == ("gate.approved", "ada", GATE.id)
    assert "holds at no gate" in refusal(api.post(f"/runs/{new_run(2).id}/approve"))


def test_a_cancelled_run_refuses_all_steering(api, new_run):
    path = f"/runs/{new_run(gate=GATE).id}"
    assert api.post(f"{path}/cancel").json()["stage"] == "Cancelled by ada."
    for action in ("approve", "cancel", "takeover"):
        assert "already ended" in refusal(api.post(f"{path}/{action}"))
    assert "already ended" in refusal(api.post(f"{path}/messages", json={"text": "Hello"}))


def test_one_person_holds_a_run_until_they_hand_back_or_fall_silent(api, api_with, issuer, new_run):
    path, bob = f"/runs/{new_run(status='waiting').id}", api_with(issuer.token("bob"))
    assert "not in control" in refusal(api.post(f"{path}/messages", json={"text": "Hello"}))
    taken, renewed = (api.post(f"{path}/takeover").json() for _ in range(2))
    assert taken["status"] == "paused" and renewed["takeover"]["until"] > taken["takeover"]["until"]
    for answer in (bob.post(f"{path}/takeover"), bob.delete(f"{path}/takeover")):
        assert "ada has taken" in refusal(answer)
    assert "no session yet" in refusal(api.post(f"{path}/messages", json={"text": "Hello"}))

    new_run(takeover=Lease(holder="ada", until=time.time()))
    assert api.get(path).json()["status"] == "waiting"
    assert "not in control" in refusal(api.post(f"{path}/takeover", json={"renew_only": True}))
    bob.post(f"{path}/takeover").raise_for_status()
    assert bob.delete(f"{path}/takeover").json()["takeover"] is None
    story = [
        (entry["name"].removeprefix("takeover."), entry["by"])
        for entry in api.get(f"{path}/timeline").json()["entries"]
    ]
    assert story == [("taken", "ada"), ("lapsed", "ada"), ("taken", "bob"), ("released", "bob")]
