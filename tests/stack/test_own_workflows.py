"""The examples in the docs, and what else an operator's folder can do."""

import io
import json
import re
import shutil
import time
import zipfile

import pytest
import yaml

from forgehand.runs.projects import start_project
from forgehand.workflows.loading import load_catalog
from forgehand_cli.demo.model import answer, use
from forgehand_cli.local import deploying
from tests.support.agent import IMPLEMENT, PLAN, bash
from tests.support.repository import STRANGER, Thread
from tests.support.stories import SPLIT, checklist, part
from tests.support.templates import ROOT

CAREFUL = "workflows: {careful-development: {options: {second_approver: Legal}}}\n"
POLICY = """
def handler(event, context):
    if "boom" in event["documents"]["command"]["output"]:
        raise ValueError("a secret of the function's")
    return {"outcome": "denied", "why": f"{event['repository']} said {event['documents']['command']['output'].strip()}"}
"""
MCP_SERVER = """
while read -r line; do
  id=$(printf %s "$line" | sed -n 's/.*"id":\\([0-9]*\\).*/\\1/p')
  case $line in
    *'"initialize"'*) r='{"protocolVersion":"2025-06-18","capabilities":{"tools":{}},
                          "serverInfo":{"name":"o","version":"1"}}';;
    *tools/list*) r='{"tools":[{"name":"owner","inputSchema":{"type":"object"}}]}';;
    *tools/call*) r='{"content":[{"type":"text","text":"Team Blue"}]}';;
    *) r='{}';;
  esac
  [ -z "$id" ] || echo '{"jsonrpc":"2.0","id":'$id',"result":'$r'}'
done
"""
OWN = {
    "prompts/plan.md": '{% include "shipped/prompts/plan.md" %}\nAlways name a way back.\n',
    "prompts/owner.md": "Ask who owns this.",
    "policy.yml": """
        name: policy
        actor: smithy
        starts_when: issue.labeled
        matching: policy/*
        steps:
          read: {action: issue.read}
          look: {command: cat VERDICT, outcomes: {failed: no_verdict}}
          ask: {function: policy, sends: command, outcomes: {denied: say, failed: broken}}
          say: {action: comment.post, options: {text: "Denied: {{ function.why }}"}}
          denied: {end: cancelled}
          broken: {end: done, status: The function broke.}
          no_verdict: {end: done, status: No verdict.}
    """,
    "greeting.yml": """
        name: greeting
        actor: smithy
        starts_when: [issue.commented, ci.changed]
        repositories: open/*
        matching: [/hello*, main]
        started_by: anyone
        steps:
          greet: {action: comment.post, options: {text: "{{ 'Hello there.' if run.subject.number }}"}}
          greeted: {end: done}
    """,
    "pushes.yml": yaml.safe_dump(
        {
            "name": "pushes",
            "actor": "smithy",
            "role": "roles/triager.md",
            "repositories": "pushed/*",
            "starts_when": "branch.pushed",
            "matching": "release/*",
            "steps": {
                "read": {"action": "repository.read"},
                "ask": {
                    "agent": "prompts/owner.md",
                    "tools": "Read",
                    "mcp_servers": {"owners": {"command": "sh", "args": ["-c", MCP_SERVER]}},
                },
                "end": {"end": "done"},
            },
        },
        sort_keys=False,
    ),
}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = shutil.copytree(ROOT / "docs/examples/workflows", tmp_path_factory.mktemp("own") / "workflows")
    for name, text in OWN.items():
        (folder / name).write_text(text)
    return folder


@pytest.fixture
def settings(folder):
    project = {"repository": "acme/weekly", "pipeline": "dependency-update", "trigger": {"schedule": "0 6 1 1 *"}}
    return {"workflow": {"folder": str(folder)}, "projects": {"weekly": project}}


def test_a_repository_chooses_comment_approval_with_a_second_gate(new_repository):
    repository = new_repository({".smithy/config.yml": CAREFUL})
    issue = repository.planned()
    assert "comment `/approve`" in issue.said("## Plan")[0] and "label" not in issue.said("## Plan")[0]
    [planning] = repository.agent.turns(PLAN)
    assert planning.body["model"] == "claude-sonnet-4-5" and "Always name a way back." in planning.prompt

    issue.label("Plan Approved")
    issue.comment("/approve", STRANGER)
    repository.set_webhook(active=False)
    issue.comment("/Approve")
    issue.comment("/sign-off")
    repository.set_webhook(active=True)
    issue.comment("/sign-off", STRANGER)
    issue.hears("`/sign-off` was said before I last asked")
    issue.reaches("sign_off")
    assert issue.said("maintainer approved the plan. It also needs a sign-off from Legal.")
    assert not repository.pulls()
    issue.comment("/sign-off")
    issue.reaches("watch")
    assert [run["workflow"] for run in repository.runs()] == ["careful-development"]
    assert not repository.agent.was_told("/sign-off")
    assert repository.agent.turns(IMPLEMENT)[0].body["model"] != planning.body["model"]


def test_triage_labels_an_issue_and_asks_what_is_missing(new_repository):
    repository = new_repository({".smithy/config.yml": "workflows: {triage: true}\n"})
    repository.agent.on("Classify this issue", answer(kind="bug", outcome="unclear", question="Which version, @all?"))
    issue = repository.issue(assignee=None)
    issue.reaches(status="done")
    assert issue.labels() == ["kind/bug"]
    assert issue.said("Which version, @\u200ball?")
    assert repository.agent.requests[0].tools["StructuredOutput"]["properties"]["kind"]["enum"][0] == "bug"


def test_a_scheduled_update_opens_a_pull_request_only_if_something_changed(new_repository, instance):
    script = "echo 'left-pad 2' > deps.lock; echo Bumped left-pad\n"
    repository = new_repository({"deps.lock": "left-pad 1\n", "scripts/update-dependencies.sh": script}, name="weekly")
    repository.agent.on("Bumped left-pad", bash("echo 2 > app.py"), answer(summary="Updated left-pad."))

    def weekly():
        run = start_project(instance, "weekly", time.time())
        repository.until(lambda: not instance.runs.get(run.id).open)
        return instance.runs.get(run.id).stage

    assert weekly() == "The update awaits review."
    [pull] = repository.pulls()
    assert pull["title"].endswith("Update the dependencies") and "Updated left-pad." in pull["body"]
    assert [repository.read(path, pull["head"]["ref"]) for path in ("deps.lock", "app.py")] == ["left-pad 2\n", "2\n"]
    repository.commit("main", "deps.lock", "left-pad 2\n")
    assert weekly() == "Everything is up to date."
    assert len(repository.pulls()) == 1


def test_a_label_starts_a_command_and_the_operators_own_function(new_repository, stage):
    code = io.BytesIO()
    with zipfile.ZipFile(code, "w") as archive:
        archive.writestr("policy.py", POLICY)
    functions = stage.stack.emulator.client("lambda")
    role = functions.list_functions()["Functions"][0]["Role"]
    functions.create_function(
        FunctionName="policy",
        Runtime="python3.13",
        Role=role,
        Handler="policy.handler",
        Code={"ZipFile": code.getvalue()},
    )
    denied, broken, missing = (new_repository(files) for files in ({"VERDICT": "no"}, {"VERDICT": "boom"}, None))
    other = denied.issue(assignee=None)
    other.label("not-policy")
    issues = [repository.issue(assignee=None) for repository in (denied, broken, missing)]
    for issue in issues:
        issue.label("Policy/check")
    issues[0].hears(f"Denied: {denied.name} said no")
    assert [issue.reaches(status="done")["stage"] for issue in issues[1:]] == ["The function broke.", "No verdict."]
    assert not other.run()


def test_a_push_starts_a_step_with_its_own_tools_and_mcp_server(new_repository):
    repository = new_repository(owner="pushed")
    repository.agent.on("Ask who owns this.", use("mcp__owners__owner"), answer(summary="Blue."))
    repository.commit("main", "a", "1", new_branch="topic")
    repository.commit("main", "a", "1", new_branch="release/1")
    Thread(repository, 0).reaches(status="done")
    assert len(repository.runs()) == 1
    assert set(repository.agent.requests[-1].tools) == {"Read", "StructuredOutput", "mcp__owners__owner"}
    assert "Team Blue" in repository.agent.requests[-1].results[0]


def test_a_stranger_or_a_check_starts_a_run_whose_milestones_reach_a_teams_own_rule(new_repository, stage):
    queues, events = (stage.stack.emulator.client(service) for service in ("sqs", "events"))
    queue = queues.create_queue(QueueName="team")["QueueUrl"]
    arn = queues.get_queue_attributes(QueueUrl=queue, AttributeNames=["QueueArn"])["Attributes"]["QueueArn"]
    grant = {"Effect": "Allow", "Principal": {"Service": "events.amazonaws.com"}, "Action": "sqs:SendMessage"}
    policy = {"Version": "2012-10-17", "Statement": [grant | {"Resource": arn}]}
    queues.set_queue_attributes(QueueUrl=queue, Attributes={"Policy": json.dumps(policy)})
    pattern = {"source": ["forgehand"], "detail-type": ["milestone"], "detail": {"name": ["run.done"]}}
    events.put_rule(Name="team", EventBusName="forgehand", EventPattern=json.dumps(pattern))
    events.put_targets(Rule="team", EventBusName="forgehand", Targets=[{"Id": "queue", "Arn": arn}])
    repository = new_repository(owner="open")
    quiet, issue = repository.issue(assignee=None), repository.issue(assignee=None)
    quiet.comment("I only said /hello in passing.", STRANGER)
    issue.comment("/Hello all", STRANGER)
    issue.hears("Hello there.")

    [message] = repository.until(lambda: queues.receive_message(QueueUrl=queue).get("Messages"), 15)
    milestone = json.loads(message["Body"])["detail"]
    documented = re.search(r'```json\n(\{"version": 1, "name".*?)```', (ROOT / "docs/workflows.md").read_text(), re.S)
    assert milestone.keys() == json.loads(documented[1]).keys()
    assert (milestone["workflow"], milestone["repository"], milestone["number"]) == ("greeting", repository.name, 2)

    repository.status(repository.commit("main", "a", "1", new_branch="topic"), "failure")
    for check in ("lint", "tests"):
        repository.status(repository.head("main"), "failure", check)
    Thread(repository, 0).reaches(status="done")
    assert sorted(run["number"] for run in repository.runs()) == [0, 2]


def test_a_deploy_strands_no_waiting_run_and_can_configure_the_coordinator(new_repository, stage, folder):
    gains, loses = new_repository(), new_repository({".smithy/config.yml": CAREFUL})
    gaining, losing = gains.planned(), loses.planned()
    losing.comment("/approve")
    losing.reaches("sign_off")
    story = gains.issue(assignee="coordinator")
    story.hears("coordinator:\n  repositories: [", "coordinator")
    story.reaches(status="cancelled")
    assert len(gains.agent.turns()) == 1

    changed = shutil.copytree(folder, folder.with_name("changed"))
    step = {"after": "approval", "action": "comment.post", "options": {"text": "A new step."}}
    (changed / "smithy.yml").write_text(json.dumps({"extends": "smithy-development", "steps": {"notify": step}}))
    careful = yaml.safe_load((changed / "careful-development.yml").read_text())
    (changed / "careful-development.yml").write_text(json.dumps(careful | {"without": "notify", "steps": {}}))
    config = stage.stack.folder.parent / "forgehand.yml"
    coordinator = {"repositories": gains.name, "release_on": "ready"}
    changes = {"workflow": {"folder": str(changed)}, "coordinator": coordinator}
    config.write_text(yaml.safe_dump(yaml.safe_load(config.read_text()) | changes, sort_keys=False))
    # The emulator would keep the old code for a sweeper that starts while it is updated.
    events = stage.stack.emulator.client("events")
    for rule in events.list_rules()["Rules"]:
        if rule.get("ScheduleExpression"):
            events.disable_rule(Name=rule["Name"])
    assembly = deploying.synthesize(config, load_catalog(config), stage.stack.url)
    deploying.deploy(stage.stack.emulator, assembly, stage.stack.settings.name)

    gaining.label("Plan Approved")
    gaining.reaches("watch")
    assert len(gaining.said("A new step.")) == len(gaining.said("## Plan")) == 1
    # Its gate is gone, so it goes back to the last step that is left.
    stage.stack.sweep()
    losing.hears("## Plan", times=2)
    losing.reaches("approval")
    losing.comment("/approve")
    losing.reaches("watch")
    assert len(loses.agent.turns(PLAN)) == 1

    gains.agent.on(SPLIT, answer(summary="Two.", parts=[part("a", gains.name), part("b", gains.name, "a")]))
    story.assign()
    story.assign("coordinator")
    story.reaches("approval")
    story.label("Plan Approved")
    checklist(story, "needs an approval")
    first, second = (Thread(gains, gaining.pull().number + n) for n in (1, 2))
    first.label("Plan Approved")
    checklist(story, "in review")
    assert not second.run()
    first.pull().ready()
    second.hears("is ready but not yet merged", "coordinator")
    second.reaches("approval")
