"""Reads secrets. Those named by `env` share one JSON secret, a bundle, since each secret is billed."""

import json

from aws_lambda_powertools.utilities.parameters import get_secret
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
        stored = str(get_secret(name, max_age=CACHE_SECONDS, force_fetch=fresh))
    except GetParameterError as error:
        if "ResourceNotFoundException" in str(error):
            raise Problem(f"Secrets Manager has no secret {name}. Create it.") from None
        raise Transient(f"The secret {name} could not be read") from error
    return (json.loads(stored).get(key, "") if key else stored).strip()
