"""Stores the secrets that the settings name by environment variable, and reads them back."""

import json
from collections.abc import Callable, Mapping
from functools import cache
from typing import TYPE_CHECKING

from forgehand.config.secret import Secret
from forgehand.config.settings import Settings
from forgehand.errors import Problem
from forgehand.storage.secrets import bundle_id
from forgehand_cli.account import Account, explained

if TYPE_CHECKING:
    from mypy_boto3_secretsmanager import SecretsManagerClient

Bundles = dict[str, dict[str, str]]
Reader = Callable[[str, Secret], str]
"""Of a bundle's name and one of its secrets."""


def bundles_from(settings: Settings, variables: Mapping[str, str], stored: Bundles | None = None) -> Bundles:
    """Reads only the variables that the settings name. One that is not set keeps its stored value, if it has one."""
    bundles = {
        name: {key: variables.get(key, (stored or {}).get(name, {}).get(key, "")).strip() for key in keys}
        for name, keys in _wanted(settings).items()
    }
    if empty := sorted({name for values in bundles.values() for name, value in values.items() if not value}):
        raise Problem(f"The settings name these variables as secrets, and they are unset or empty: {', '.join(empty)}.")
    return bundles


def to_push(settings: Settings, variables: Mapping[str, str], account: Account) -> Bundles:
    """Refuses settings with a secret that would still be missing afterwards."""
    read = reader(settings, {}, account)
    for bundle, secrets in settings.secrets().items():
        for secret in filter(lambda secret: secret.secret, secrets):
            read(bundle, secret)
    stored = {name: json.loads(_stored(account, name) or "{}") for name in _wanted(settings)}
    return bundles_from(settings, variables, stored)


def push(client: "SecretsManagerClient", bundles: Bundles) -> None:
    for name, values in bundles.items():
        with explained(f"store the secret {name}", "Deploy these settings first, which creates it."):
            client.put_secret_value(SecretId=name, SecretString=json.dumps(values))


def reader(settings: Settings, variables: Mapping[str, str], account: Account | None) -> Reader:
    """Takes a secret from `variables` if it is there, and else from the account."""

    @cache
    def stored(name: str) -> str:
        return _stored(account, name) if account else ""

    def read(bundle: str, secret: Secret) -> str:
        if secret.env:
            value = variables.get(secret.env)
            value = value or json.loads(stored(bundle_id(settings.name, bundle)) or "{}").get(secret.env, "")
            fix = "Set the variable and run `forgehand secrets push`." if account else "Set the variable."
        else:
            value, fix = stored(str(secret.secret)), "Create it in Secrets Manager, in the stack's region."
        if not value.strip():
            raise Problem(f"The secret {secret.env or secret.secret} is missing or empty. {fix}")
        return str(value.strip())

    return read


def _wanted(settings: Settings) -> dict[str, list[str]]:
    wanted = {
        bundle_id(settings.name, bundle): [secret.env for secret in secrets if secret.env]
        for bundle, secrets in settings.secrets().items()
    }
    return {name: keys for name, keys in wanted.items() if keys}


def _stored(account: Account, name: str) -> str:
    client = account.client("secretsmanager")
    with explained(f"read the secret {name}"):
        try:
            return str(client.get_secret_value(SecretId=name).get("SecretString", ""))
        except client.exceptions.ResourceNotFoundException:
            return ""
