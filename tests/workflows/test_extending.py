import pytest

from forgehand.config.reading import ConfigError
from forgehand.workflows.catalog import Catalog
from forgehand.workflows.choosing import chosen, parse_settings
from forgehand.workflows.prompts import Prompts

SMITHY = "smithy-development"
EXTENDS = f"extends: {SMITHY}\n"


def test_a_file_of_the_same_name_replaces_a_shipped_workflow(load):
    own = f"name: {SMITHY}\nactor: smithy\nstarts_when: issue.assigned\nsteps: {{only: {{end: done}}}}"
    assert list(load({"any.YAML": own}).workflows[SMITHY].steps) == ["only"]


def test_a_changed_step_keeps_what_is_not_given(load):
    catalog = load({"a.yml": EXTENDS + "steps: {plan: {Budget-USD: 2}, approval: {events: {issue.labeled: plan}}}"})
    workflow = Catalog.model_validate_json(catalog.to_json()).workflows[SMITHY]
    assert (workflow.steps["plan"].budget_usd, workflow.steps["plan"].returns) == (2, "plan")
    assert set(workflow.steps["approval"].events) == {"issue.commented", "issue.labeled"}
    assert workflow.approved_by.label == "Go"


def test_a_step_after_another_takes_over_its_way_on(load):
    workflow = load({"a.yml": EXTENDS + "steps: {lint: {after: respond, command: make lint}}"}).workflows[SMITHY]
    assert [workflow.routes(name)["done"] for name in ("respond", "lint")] == ["lint", "answer"]


def test_a_step_before_another_is_on_every_way_to_it(load):
    workflow = load({"a.yml": EXTENDS + "steps: {log: {before: tidy_up, function: log}}"}).workflows[SMITHY]
    assert [name for name in workflow.steps if "tidy_up" in workflow.routes(name).values()] == ["log"]
    assert workflow.at_any_wait["pull.merged"] == workflow.routes("attend")["merged"] == "log"


def test_what_led_to_a_removed_step_leads_on(load):
    workflow = load({"a.yml": EXTENDS + "without: [approval, answer]"}).workflows[SMITHY]
    assert [workflow.routes(name)["done"] for name in ("commit_plan", "fix_ci")] == ["open_pull", "attend"]


def test_a_stand_in_has_the_changes_to_what_it_extends(load):
    files = {"a.yml": EXTENDS + "name: other", "b.yml": EXTENDS + "steps: {plan: {model: small}}"}
    assert load(files).workflows["other"].steps["plan"].model == "small"


@pytest.mark.parametrize(
    ("files", "words"),
    [
        ({"a.yml": "extends: smithy"}, "a.yml, line 1: extends: there is no workflow smithy"),
        ({"a.yml": "name: a\nextends: b", "b.yml": "name: b\nextends: a"}, "no workflow a to extend"),
        ({"a.yml": EXTENDS, "b.yml": EXTENDS}, f"a.yml defines {SMITHY} too"),
        ({"a.yml": EXTENDS + "steps:\n  plann: {model: x}"}, "line 3: steps.plann: .* Did you mean plan?"),
        ({"a.yml": EXTENDS + "steps:\n  x:\n    gate: x\n    after: aproval"}, "line 5: .* Did you mean approval?"),
        ({"a.yml": EXTENDS + "steps:\n  x: {gate: x, after: merged}"}, "line 3: steps.x: no run can reach"),
        ({"a.yml": EXTENDS + "without: rejected"}, "no step `rejected`"),
        ({"a.yml": EXTENDS + "steps: [plan]"}, "line 2: steps: expected `key: value`"),
        ({"a.yml": ""}, "name: this key is required"),
    ],
)
def test_a_mistake_in_an_extension_is_named(load, files, words):
    with pytest.raises(ConfigError, match=words):
        load(files)


def test_an_overridden_prompt_can_include_the_shipped_one(load):
    catalog = load({"roles/smithy.md": b'\xef\xbb\xbf{% include "shipped/roles/smithy.md" %}\r\n\r\nSpeak Welsh.\r\n'})
    role = Prompts(catalog.prompts).render("roles/smithy.md", {"repository": {"name": "acme/api"}})
    assert role.startswith("You are Smithy") and "acme/api" in role and role.endswith("\nSpeak Welsh.")


@pytest.fixture
def catalog(load):
    return load({"a.yml": EXTENDS + "name: careful\nenabled: no\nrepositories: acme/bank-*\noptions: {team: Legal}"})


@pytest.mark.parametrize(
    ("repository", "config", "running"),
    [
        ("acme/bank-api", "", {SMITHY}),
        ("acme/bank-api", "workflows: {Careful: on}", {"careful"}),
        ("acme/shop", "workflows: {careful: true}", {SMITHY}),
        ("acme/shop", f"workflows: {{{SMITHY}: false}}", set()),
    ],
)
def test_a_repository_chooses_among_the_operators_workflows(catalog, repository, config, running):
    settings = parse_settings(catalog.workflows, catalog.dormant, config.encode())
    assert chosen(catalog, repository, settings) & {SMITHY, "careful"} == running


@pytest.mark.parametrize(
    ("config", "words"),
    [
        ("workflows:\n  carful: true", "line 2: .* Did you mean careful?"),
        ("workflows:\n  careful:\n    options: {tem: x}", "line 3: .* Did you mean team?"),
        ("workflows:\n  careful:\n    steps: {a: {command: id}}", "line 3: .* no such key"),
    ],
)
def test_a_repository_can_supply_no_workflow_and_no_step(catalog, config, words):
    with pytest.raises(ConfigError, match=words):
        parse_settings(catalog.workflows, catalog.dormant, config.encode())
