"""JSON Schemas of the three kinds of file, for editors."""

import ast
import inspect
from contextlib import suppress
from itertools import pairwise
from typing import Any

from pydantic.json_schema import GenerateJsonSchema, JsonSchemaValue
from pydantic_core import core_schema

from forgehand.config.repository import RepositorySettings
from forgehand.config.section import Section
from forgehand.config.settings import Settings
from forgehand.workflows.model import Workflow
from forgehand.workflows.outcomes import action_names, returns_names

MODELS: dict[str, type[Section]] = {"workflow": Workflow, "settings": Settings, "repository": RepositorySettings}


def schema_of(kind: str) -> dict[str, Any]:
    schema = MODELS[kind].model_json_schema(schema_generator=_AsWritten)
    if kind == "workflow":
        schema["anyOf"] = [{"required": ["extends"]}, *schema["anyOf"]]
        schema["$defs"]["Step"]["properties"]["action"]["enum"] = sorted(action_names())
        schema["$defs"]["Step"]["properties"]["returns"]["enum"] = sorted(returns_names())
    return {"$schema": _AsWritten.schema_dialect} | schema


class _AsWritten(GenerateJsonSchema):
    """Allows the short forms: one item for a list, one value for a section, `-` for `_`."""

    def field_title_should_be_set(self, schema: Any) -> bool:
        return False

    def nullable_schema(self, schema: core_schema.NullableSchema) -> JsonSchemaValue:
        return self.generate_inner(schema["schema"])

    def default_schema(self, schema: core_schema.WithDefaultSchema) -> JsonSchemaValue:
        described = super().default_schema(schema)
        if isinstance(described.get("default", {}), dict | None) or described["default"] in ("", []):
            described.pop("default", None)
        return described

    def str_schema(self, schema: core_schema.StringSchema) -> JsonSchemaValue:
        numbers = {"type": ["string", "integer"]} if schema.get("coerce_numbers_to_str") else {}
        return super().str_schema(schema) | numbers

    def list_schema(self, schema: core_schema.ListSchema) -> JsonSchemaValue:
        several = super().list_schema(schema)
        return {"anyOf": [several, several["items"]]}

    def model_schema(self, schema: core_schema.ModelSchema) -> JsonSchemaValue:
        whole, section = super().model_schema(schema), schema["cls"]
        for key, description in _descriptions(section).items():
            whole["properties"].get(key, {})["description"] = description
        whole["patternProperties"] = {
            f"^{key.replace('_', '[-_]')}$": dict(value) for key, value in whole["properties"].items() if "_" in key
        }
        if required := [key for key in whole.pop("required", []) if key not in section.implied]:
            spellings = (sorted({key, key.replace("_", "-")}) for key in required)
            whole["anyOf"] = [{"allOf": [{"anyOf": [{"required": [k]} for k in keys]} for keys in spellings]}]
        with suppress(ValueError):
            if isinstance(section.shorthand(""), dict):
                return {"anyOf": [whole, {"type": ["string", "boolean", "array"]}]}
        return whole


def _descriptions(section: type) -> dict[str, str]:
    """The fields' docstrings. Pydantic could read them, but would do so at every start of a function."""
    found = {}
    for pair in pairwise(ast.iter_child_nodes(ast.parse(inspect.getsource(section)).body[0])):
        match pair:
            case ast.AnnAssign(target=ast.Name(id=key)), ast.Expr(value=ast.Constant(value=str(text))):
                found[key] = " ".join(text.split())
    return found
