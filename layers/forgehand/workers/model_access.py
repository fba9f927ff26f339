"""What a supervisor needs to reach the model. It never passes any of it to the agent."""

import os

from forgehand.aws import setting
from forgehand.instance import Instance
from forgehand.jobs import ModelAccess
from forgehand.storage.secrets import MODEL_BUNDLE

# The least that STS allows. A turn may outlast even the longest chained session, so a worker renews it in any case.
_SESSION_SECONDS = 900


def model_access(instance: Instance, run_id: str) -> ModelAccess:
    model, stack_region = instance.settings.model, os.environ["AWS_REGION"]
    access = ModelAccess(
        provider=model.provider,
        base_url=model.address(stack_region),
        region=model.region or stack_region,
        credentials={},
        prices={part: (price.input, price.output) for part, price in model.prices.items()},
    )
    if model.api_key:
        access.credentials = {"api_key": instance.secret(MODEL_BUNDLE, model.api_key)}
        return access
    session = instance.aws.sts.assume_role(
        RoleArn=setting("MODEL_ROLE"), RoleSessionName=f"run-{run_id}", DurationSeconds=_SESSION_SECONDS
    )["Credentials"]
    access.expires_at = session["Expiration"].timestamp()
    access.credentials = {
        "access_key": session["AccessKeyId"],
        "secret_key": session["SecretAccessKey"],
        "token": session["SessionToken"],
    }
    return access
