"""Reads secrets. Those named by `env` share one JSON secret, a bundle, since each secret is billed."""

import json
from functools import cache

import boto3
from aws_lambda_powertools.utilities.parameters import SecretsProvider
from aws_lambda_powertools.utilities.parameters.exceptions import GetParameterError

from forgehand.errors import Problem, Transient

MODEL_BUNDLE = "model"
CACHE_SECONDS = 300


def connector_bundle(connector: str) -> str:
    return f"connectors/{connector}"


def bundle_id(instance: str, bundle: str) -> str:
    return f"{instance}/{bundle}"


def read_secret(instance: str, bundle: str, env: str | None = None, secret: str | None = None) -> str:
    name = secret or bundle_id(instance, bundle)
    value = _read(name, env, fresh=False) or _read(name, env, fresh=True)
    if not value:
        raise Problem(f"The secret {env or name} is empty. Set it and run `forgehand secrets push`.")
    return value


def _read(name: str, key: str | None, fresh: bool) -> str:
    try:
        stored = str(_provider().get(name, max_age=CACHE_SECONDS, force_fetch=fresh))
    except GetParameterError as error:
        if "ResourceNotFoundException" in str(error):
            raise Problem(f"Secrets Manager has no secret {name}. Create it.") from None
        raise Transient(f"The secret {name} could not be read: {error}") from error
    return (json.loads(stored).get(key, "") if key else stored).strip()


@cache
def _provider() -> SecretsProvider:
    # On its own it would make a second session, which loads all of boto3's data again.
    return SecretsProvider(boto3_client=boto3.client("secretsmanager"))
