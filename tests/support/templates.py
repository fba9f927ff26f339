"""A synthesized stack, for reading."""

import json
import re
from pathlib import Path

ROOT = Path(__file__).parents[2]
EXAMPLES = [ROOT / "docs/examples/forgehand.yml", ROOT / "docs/examples/private.yml"]


class Template:
    def __init__(self, folder):
        self.folder = folder
        [self.path] = folder.glob("*.template.json")
        self.whole = json.loads(self.path.read_text())
        self.resources = self.whole["Resources"]

    def of(self, kind):
        """The properties of each resource of this type, by logical id."""
        return {name: r.get("Properties", {}) for name, r in self.resources.items() if r["Type"] == f"AWS::{kind}"}

    def function(self, name):
        [found] = (f for f in self.of("Lambda::Function").values() if f["Handler"].endswith(f".{name}.handler"))
        return found

    def asset(self, code):
        return self.folder / f"asset.{code['S3Key'].removesuffix('.zip')}"

    def statements(self, role):
        """Of the role whose logical id starts so."""
        [(name, properties)] = [pair for pair in self.of("IAM::Role").items() if pair[0].startswith(role)]
        attached = [policy for policy in self.of("IAM::Policy").values() if {"Ref": name} in policy["Roles"]]
        assert not properties.get("ManagedPolicyArns")
        policies = [*attached, *properties.get("Policies", [])]
        return [statement for policy in policies for statement in policy["PolicyDocument"]["Statement"]]

    def grants(self, role):
        """By action, the resources that the role may use it on."""
        found = {}
        for statement in self.statements(role):
            for action in several(statement["Action"]):
                found.setdefault(action, set()).update(map(spelled, several(statement["Resource"])))
        return found


def several(value):
    return value if isinstance(value, list) else [value]


def spelled(value):
    """A value with its references written as <Name>."""
    match value:
        case {"Fn::Join": [glue, parts]}:
            return glue.join(map(spelled, parts))
        case {"Ref": name} | {"Fn::GetAtt": [name, _]}:
            return f"<{unhashed(name).removeprefix('AWS::')}>"
    return str(value)


def unhashed(logical_id):
    return re.sub(r"[0-9A-F]{8}$", "", logical_id)
