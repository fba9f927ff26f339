import json

from forgehand.config.limits import Limits
from forgehand.workflows.compiler import compile_workflow
from forgehand.workflows.library import Library
from forgehand.workflows.schemas import MODELS, schema_of
from tests.support.templates import ROOT


def written(folder, suffix):
    return {path.name.removesuffix(suffix): json.loads(path.read_text()) for path in (ROOT / folder).iterdir()}


def test_the_compiled_machines_are_current():
    shipped = Library.read().definitions.items()
    machines = {name: compile_workflow(each.workflow, Limits().takeover_seconds) for name, each in shipped}
    assert written("statemachines/compiled", ".asl.json") == machines, "run `make generated`"


def test_the_schemas_are_current():
    assert written("docs/schemas", ".json") == {kind: schema_of(kind) for kind in MODELS}, "run `make generated`"
