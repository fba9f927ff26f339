"""Gitea Actions, with the test in the part of the runner: Gitea makes the statuses and keeps the logs itself."""

import time

import httpx

from forgehand.forges.gitea.adapter import Gitea
from forgehand.forges.times import iso
from forgehand_cli.children import wait_until
from tests.forges.site import unique

JOB = "{runs-on: here, steps: [{run: make}]}"
WORKFLOW = f"on: push\njobs:\n  lint: {JOB}\n  tests: {JOB}\n"


class Runner:
    def __init__(self, person):
        self._url, self._headers = f"{person.url}/api/actions/runner.v1.RunnerService", {}
        token = person.call("POST", "/actions/runners/registration-token")["token"]
        runner = self._call("Register", name="runner", token=token, labels=["here"])["runner"]
        self._headers = {"x-runner-uuid": runner["uuid"], "x-runner-token": runner["token"]}

    def _call(self, method, **body):
        return httpx.post(f"{self._url}/{method}", json=body, headers=self._headers).raise_for_status().json()

    def work(self, results):
        task = wait_until(lambda: self._call("FetchTask").get("task"), "a job", 30, every=0.2)
        job, now = task["context"]["job"], iso(time.time())
        self._call("UpdateLog", taskId=task["id"], rows=[{"time": now, "content": f"The log of {job}."}], noMore=True)
        self._call("UpdateTask", state={"id": task["id"], "result": results[job], "stoppedAt": now})


def test_a_failed_job_is_a_failed_check_with_its_own_log(sites):
    site = sites("gitea")
    person, forge = site.new_repository({"README.md": "# App\n"}), site.forge()
    runner = Runner(person)
    head = person.push("work", {".gitea/workflows/ci.yml": WORKFLOW}, "main")
    for _ in range(2):
        runner.work({"lint": "RESULT_SUCCESS", "tests": "RESULT_FAILURE"})

    lint, tests = sorted(forge.checks(person.repository, head), key=lambda check: check.name)
    assert (lint.state, tests.state) == ("passed", "failed") and tests.url.startswith(person.url)
    assert "The log of tests." in forge.check_log(person.repository, tests)


def test_an_organisations_label_is_used_and_not_made_again(sites, gitea):
    site, label = sites("gitea"), unique("Shared")
    person, neighbour, forge = site.new_repository({}), site.new_repository({}), site.forge()
    gitea.call("POST", "/orgs/contract/labels", {"name": label, "color": "#888888"})
    first, _ = person.open_issue("First", ""), person.open_issue("Unlabelled", "")
    forge.add_label(first, label.lower())
    forge.open_issue(person.repository, "Second", "", [label])
    forge.open_issue(neighbour.repository, "Elsewhere", "", [label])

    assert person.call("GET", "/labels") == []
    assert [issue.title for issue in forge.issues(person.repository, label.upper())] == ["Second", "First"]
    assert [issue.title for issue in forge.issues(person.repository, label, own=True)] == ["Second"]
    assert forge.remove_label(first, label)


def test_a_token_that_may_not_read_the_organisation_still_labels(sites, gitea):
    person = sites("gitea").new_repository({})
    wanted = {"name": unique("narrow"), "scopes": ["write:repository", "write:issue", "read:user"]}
    token = httpx.post(f"{gitea.url}/api/v1/users/smithy/tokens", json=wanted, auth=("smithy", gitea.password))
    forge = Gitea("main", gitea.url, "smithy", lambda: token.json()["sha1"])
    assert forge.open_issue(person.repository, "Greet", "", ["own"]).labels == ["own"]
