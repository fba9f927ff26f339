import json
import subprocess
from string import Template
from typing import get_args

from hypothesis import given, settings
from hypothesis import strategies as st

from forgehand.config.limits import Limits
from forgehand.events import EventKind
from forgehand.workflows.compiler import compile_workflow, shape_of
from forgehand.workflows.library import Library
from forgehand.workflows.model import Workflow
from forgehand_cli import children, programs
from tests.support.templates import ROOT

VALIDATE = """
const validate = require(process.argv[1]);
const machines = JSON.parse(require("fs").readFileSync(0, "utf8"));
console.log(JSON.stringify(machines.map(m => validate(m)).map(r => r.isValid ? "" : r.errorsText())));
"""
ARNS = {"Partition": "aws", "StepFunction": "arn:aws:lambda:us-east-1:123456789012:function:step"}

words = st.sampled_from(["next", "End", "Choices", "Parameters", "Type", "done", "a" * 60]) | st.from_regex(
    r"[A-Za-z][A-Za-z0-9_-]{0,12}", fullmatch=True
)
texts = st.just("${Oops} $.x {% y %}") | st.text(min_size=1).filter(str.strip)


@st.composite
def workflows(draw):
    """Any whose steps lead only to steps that exist, which is more than the checks let through."""
    names = draw(st.lists(words, min_size=1, max_size=8, unique=True))
    targets = st.sampled_from(names)
    events = st.dictionaries(st.sampled_from(get_args(EventKind)), targets, min_size=1, max_size=3)
    onward = {"then": targets, "outcomes": st.dictionaries(words, targets, max_size=3), "status": texts}
    step = st.one_of(
        *(st.fixed_dictionaries({kind: texts}, optional=onward) for kind in ("action", "agent", "command", "survey")),
        st.fixed_dictionaries({"function": words}, optional=onward),
        st.fixed_dictionaries({"gate": texts}, optional=onward | {"events": events}),
        st.fixed_dictionaries({"wait": events}),
        st.fixed_dictionaries({"end": st.sampled_from(["done", "failed", "cancelled"])}),
    )
    steps = {name: draw(step) for name in names}
    at_any_wait = draw(st.just({}) | events)
    return Workflow(name="any", actor="smithy", starts_when="schedule", at_any_wait=at_any_wait, steps=steps)


def compiled(workflow):
    return compile_workflow(workflow, Limits().takeover_seconds)


def faults_of(machines):
    deployed = Template(json.dumps(machines).replace("$$", "$$$$")).safe_substitute(ARNS)
    assert "${" not in deployed
    command = ["node", "-e", VALIDATE, programs.node_tool("asl-validator").parents[1] / "asl-validator"]
    variables = children.environment(PATH=programs.node_path())
    return json.loads(subprocess.check_output(command, input=deployed, env=variables, text=True))


def test_any_definition_compiles_to_a_machine_that_asl_validator_accepts():
    machines = [compiled(each.workflow) for each in Library.read(ROOT / "docs/examples/workflows").definitions.values()]

    @settings(max_examples=30)
    @given(workflows())
    def collect(workflow):
        machines.append(compiled(workflow))

    collect()
    broken = json.loads(json.dumps(machines[0]).replace('"Next": "_stop"', '"Next": "nowhere"'))
    *faults, of_broken = faults_of([*machines, broken])
    assert len(faults) > 30 and of_broken
    assert not [(fault, machine) for fault, machine in zip(faults, machines, strict=True) if fault][:1]


@settings(max_examples=40)
@given(workflows())
def test_a_machine_leads_each_outcome_where_the_definition_does(workflow):
    states = compiled(workflow)["States"]
    for name in workflow.steps:
        choices = states.get(f"{name}.next", {"Choices": []})["Choices"]
        assert {choice["StringEquals"]: choice["Next"] for choice in choices} == workflow.routes(name)


def test_only_a_change_to_the_ways_between_steps_replaces_executions(load):
    def shape(changes):
        return shape_of(load({"a.yml": f"extends: smithy-development\n{changes}"}).workflows["smithy-development"])

    assert shape("") == shape("steps: {plan: {model: other}}") != shape("without: approval")


def test_the_largest_definition_fits_step_functions():
    names = [f"{'s' * 57}{number:03}" for number in range(100)]
    events = dict.fromkeys(get_args(EventKind), names[0])
    steps = {name: {"gate": "g", "events": events} for name in names}
    machine = compiled(Workflow(name="large", actor="smithy", starts_when="schedule", steps=steps))
    assert len(json.dumps(machine)) < 1024 * 1024 and max(map(len, machine["States"])) <= 80
