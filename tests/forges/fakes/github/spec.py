"""Holds the fake and its callers to GitHub's OpenAPI description.

A request may use only what the description has. The fake writes only the fields that matter; each must be in the
description, the required ones that it leaves out are filled in, and the whole is then validated.
"""

import json
from functools import cache

from jsonschema import Draft4Validator, validators
from jsonschema.exceptions import best_match

from forgehand_cli import programs

PACKAGE = "@octokit/openapi@24.0.0"
_BLANK = {"string": "", "integer": 0, "number": 0, "boolean": False, "array": []}


class Mismatch(AssertionError):
    pass


@cache
def spec(name):
    return Spec(json.loads((programs.npm_package(PACKAGE) / f"@octokit/openapi/generated/{name}.json").read_bytes()))


class Spec:
    def __init__(self, document):
        self._document = document
        checks = {name: _unless_null(check) for name, check in Draft4Validator.VALIDATORS.items()}
        checks["$ref"] = lambda validator, _, value, schema: validator.descend(value, self._resolved(schema))
        # The description's alternatives overlap, so "exactly one" cannot be asked.
        checks["oneOf"] = checks["anyOf"]
        self._validator = validators.extend(Draft4Validator, checks)

    def operation(self, method, route):
        found = self._document["paths"].get(route.replace("*", ""), {}).get(method.lower())
        if not found:
            raise Mismatch("GitHub has no such operation")
        return found

    def check_request(self, operation, query, body):
        parameters = {each["name"]: each for each in map(self._resolved, operation.get("parameters", []))}
        for name, value in query.items():
            if parameters.get(name, {}).get("in") != "query":
                raise Mismatch(f"there is no query parameter {name}")
            schema = self._resolved(parameters[name]["schema"])
            self._validate(schema, int(value) if schema.get("type") == "integer" else value)
        if body or operation.get("requestBody", {}).get("required"):
            schema = operation["requestBody"]["content"]["application/json"]["schema"]
            self._validate(schema, body)
            self._filled(schema, body, "the request")

    def reply(self, operation, status, body):
        if str(status) not in operation["responses"]:
            raise Mismatch(f"the operation never answers {status}")
        if body is None or isinstance(body, bytes):
            return body
        schema = self._resolved(operation["responses"][str(status)])["content"]["application/json"]["schema"]
        self._validate(schema, body := self._filled(schema, body, "the reply"))
        return body

    def _validate(self, schema, value):
        if error := best_match(self._validator(schema).iter_errors(value)):
            raise Mismatch(f"{error.json_path}: {error.message[:300]}")

    def _filled(self, schema, value, where):
        schema = self._merged(schema)
        if not isinstance(value, dict | list):
            return value
        if "properties" not in schema and (options := schema.get("anyOf") or schema.get("oneOf")):
            return self._filled_as_one_of(options, value, where)
        if isinstance(value, list):
            return [self._filled(schema.get("items", {}), each, where) for each in value]
        known = schema.get("properties", {})
        if known and not schema.get("additionalProperties") and (unknown := value.keys() - known.keys()):
            raise Mismatch(f"{where} has no field {', '.join(unknown)}")
        blanks = {name: self._blank(known.get(name, {})) for name in schema.get("required", []) if name not in value}
        return blanks | {
            name: self._filled(known.get(name, {}), each, f"{where}.{name}") for name, each in value.items()
        }

    def _filled_as_one_of(self, options, value, where):
        reasons = []
        for option in options:
            try:
                self._validate(option, filled := self._filled(option, value, where))
                return filled
            except Mismatch as reason:
                reasons.append(str(reason))
        raise Mismatch(f"{where} fits no alternative: {reasons}")

    def _blank(self, schema):
        schema = self._merged(schema)
        if schema.get("nullable"):
            return None
        if options := schema.get("anyOf") or schema.get("oneOf"):
            return self._blank(options[0])
        if "enum" in schema:
            return schema["enum"][0]
        return _BLANK[schema["type"]] if schema.get("type") in _BLANK else self._filled(schema, {}, "")

    def _merged(self, schema):
        schema = self._resolved(schema)
        for part in map(self._merged, schema.get("allOf", [])):
            properties = schema.get("properties", {}) | part.get("properties", {})
            schema = schema | {
                "properties": properties,
                "required": schema.get("required", []) + part.get("required", []),
            }
        return schema

    def _resolved(self, node):
        while "$ref" in node:
            _, _, section, name = node["$ref"].split("/")
            node = self._document["components"][section][name]
        return node


def _unless_null(check):
    def checked(validator, argument, value, schema):
        return None if value is None and schema.get("nullable") else check(validator, argument, value, schema)

    return checked
