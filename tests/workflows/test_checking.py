import pytest

from forgehand.config.reading import ConfigError

HEAD = "name: own\nactor: smithy\nstarts_when: issue.opened\nsteps:\n"
END = "  last: {end: done}\n"
ANSWER = "agent: prompts/plan.md, returns: answer"


@pytest.mark.parametrize(
    ("steps", "line", "words"),
    [
        ("  a: {action: issue.raed}\n" + END, 5, "no action `issue.raed`. Did you mean issue.read?"),
        ("  a: {action: os.system}\n" + END, 5, "no action `os.system`"),
        ("  a:\n    action: issue.read\n    then: lsat\n" + END, 7, "no step `lsat`. Did you mean last?"),
        ("  a:\n    wait:\n      issue.closed: lst\n" + END, 7, "Did you mean last?"),
        ("  a:\n    wait:\n      issue.close: last\n" + END, 7, "Did you mean issue.closed?"),
        ("  a: {action: issue.read, then: last}\n  b: {gate: x}\n" + END, 6, "steps.b: no run can reach this step"),
        ("  a: {action: plan.remove}\n" + END, 5, "the outcome `stop` leads nowhere"),
        ("  a: {action: plan.remove, outcomes: {stp: last}}\n" + END, 5, "no such outcome. Did you mean stop?"),
        ("  a: {action: issue.read}\n", 5, "the outcome `done` leads nowhere"),
        ("  a: {agent: prompts/plan.md, merge_base: true}\n" + END, 5, "`unneeded` leads nowhere"),
        (f"  a: {{{ANSWER}, fields: {{outcome: [x, y]}}, outcomes: {{x: last}}}}\n" + END, 5, "`y` leads nowhere"),
        (f"  a: {{{ANSWER}}}\n" + END, 5, "`fields` go together"),
        ("  a: {action: issue.read}\n  b: {command: make, then: a}\n", 5, "round for ever"),
        ("  a: {agent: prompts/pan.md}\n" + END, 5, "Did you mean prompts/plan.md?"),
        ("  a: {agent: prompts/plan.md, returns: pan}\n" + END, 5, "Did you mean plan?"),
        ("  a: {agent: prompts/plan.md, tools: [Bash]}\n" + END, 5, "Add `access: write`"),
        ("  a: {agent: prompts/plan.md, mcp_servers: {x: {args: y}}}\n" + END, 5, "a `command` or a `url`"),
        ("  a: {action: issue.read, model: big}\n" + END, 5, "does nothing in a step with `action`"),
        ("  a: {action: issue.read, gate: x}\n" + END, 5, "exactly one of these keys"),
        ("  a: {command: make}\n  b: {action: issue.read}\n" + END, 5, "Put `action: issue.read`"),
        ("  a: {action: issue.read}\n  b: {gate: x, shows: plan}\n" + END, 6, "a step that `returns: plan`"),
        ("  a: {gate: x, shows: pln}\n" + END, 5, "Did you mean plan?"),
        ("  a: {gate: x, says: '{{ isue.title }}'}\n" + END, 5, "no value `isue`. Did you mean issue?"),
        ("  a: {action: comment.post}\n" + END, 5, "options.text: the action needs a text"),
        ("  a: {function: 'arn:aws:lambda:*'}\n" + END, 5, "steps.a.function"),
        ("  a: {function: f, outcomes: {_stop: last}}\n" + END, 5, "outcomes._stop"),
        ("  a: {command: make}\n" + END + "started_by: anyone\n", 7, "strangers may not start"),
        ("  Next: {end: done}\n", 5, "a keyword of Step Functions"),
        (END + "only_if: pull.nonsense\n", 6, "no condition"),
        (END + "aproved_by: {label: x}\n", 6, "Did you mean approved_by?"),
    ],
)
def test_a_mistake_in_a_workflow_is_named_with_its_file_and_line(load, steps, line, words):
    with pytest.raises(ConfigError) as raised:
        load({"own.yml": HEAD + steps})
    assert any(f"own.yml, line {line}: " in fault and words in fault for fault in str(raised.value).splitlines())


@pytest.mark.parametrize(
    ("name", "text", "words"),
    [
        ("prompts/plan.md", "One\n{% if x %}\n{{ oops\n", "line 3: unexpected end of template"),
        ("prompts/plan.md", "One\n{{ issue.title | shout }}", "line 2: No filter named 'shout'"),
        ("prompts/plan.md", "\n\n{{ repositry.name }}", "line 3: there is no value `repositry`. Did you mean repos"),
        ("prompts/plan.md", '{% include "prompts/coments.md" %}', "Did you mean prompts/comments.md?"),
        ("prompts/plan.md", '{% include "prompts/plan.md" %}', "write shipped/prompts/plan.md"),
        ("prompts/plans.md", "Plan.", "no step uses this file, and it overrides none. Did you mean prompts/plan.md?"),
        ("plan.md", "Plan.", "Did you mean prompts/plan.md?"),
        ("prompts/plan.md", "Plan.".encode("utf-16"), "is not UTF-8"),
    ],
)
def test_a_mistake_in_a_prompt_is_named(load, name, text, words):
    with pytest.raises(ConfigError, match=name) as raised:
        load({name: text})
    assert words in str(raised.value)


def test_other_files_in_the_folder_do_no_harm(load):
    files = {"README.md": "Write {{ like this", "._own.yml": b"\x00\x05", "prompts/.plan.md": b"\xff", "notes.txt": "x"}
    assert "smithy-development" in load(files).workflows


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ("coordinator: {repositories: [other/api]}", "other/api is not served"),
        ("coordinator: {repositories: [acme/api, Acme/API]}", "listed twice"),
        ("coordinator: {repositories: [{name: acme/api, connector: man}]}", "fits no connector"),
        ("coordinator: {release_on: merge}", "Did you mean merged?"),
    ],
)
def test_a_mistake_in_the_coordinators_settings_is_named(load, settings, words):
    with pytest.raises(ConfigError, match="line 12: coordinator") as raised:
        load({}, settings)
    assert words in str(raised.value)
