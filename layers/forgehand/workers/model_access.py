"""What a supervisor needs to reach the model. It never passes any of it to the agent."""

import os

from forgehand.instance import Instance
from forgehand.jobs import ModelAccess
from forgehand.storage.secrets import MODEL_BUNDLE


def model_access(instance: Instance) -> ModelAccess:
    model = instance.settings.model
    return ModelAccess(
        provider=model.provider,
        base_url=model.address(os.environ["AWS_REGION"]),
        credentials={"api_key": instance.secret(MODEL_BUNDLE, model.api_key)} if model.api_key else {},
        prices={part: (price.input, price.output) for part, price in model.prices.items()},
    )
