"""Stores the secrets that the settings name by environment variable."""

import json
from collections.abc import Mapping
from typing import TYPE_CHECKING

from forgehand.config.settings import Settings
from forgehand.errors import Problem
from forgehand.storage.secrets import bundle_id

if TYPE_CHECKING:
    from mypy_boto3_secretsmanager import SecretsManagerClient

Bundles = dict[str, dict[str, str]]


def bundles_from(settings: Settings, variables: Mapping[str, str]) -> Bundles:
    """Reads only the variables that the settings name, and refuses an empty one."""
    bundles = {
        bundle_id(settings.name, bundle): {s.env: variables.get(s.env, "").strip() for s in secrets if s.env}
        for bundle, secrets in settings.secrets().items()
    }
    if empty := sorted({name for values in bundles.values() for name, value in values.items() if not value}):
        raise Problem(f"The settings name these variables as secrets, and they are unset or empty: {', '.join(empty)}.")
    return {name: values for name, values in bundles.items() if values}


def push(client: "SecretsManagerClient", bundles: Bundles) -> None:
    for name, values in bundles.items():
        client.put_secret_value(SecretId=name, SecretString=json.dumps(values))
