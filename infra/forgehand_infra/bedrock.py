"""The role whose short sessions the broker lends to workers. It can invoke Anthropic's models, and nothing else."""

from aws_cdk import Aws
from aws_cdk import aws_iam as iam
from constructs import Construct

from forgehand.config.model import Model
from forgehand_infra.functions import Functions


class Bedrock(Construct):
    def __init__(self, scope: Construct, model: Model, functions: Functions) -> None:
        super().__init__(scope, "Bedrock")
        role = iam.Role(self, "Role", assumed_by=iam.ArnPrincipal(functions.roles["broker"].role_arn))
        start = f"arn:{Aws.PARTITION}:bedrock"
        models = [
            f"{start}:{model.region or Aws.REGION}:{Aws.ACCOUNT_ID}:inference-profile/*.anthropic.*",
            # A profile passes a request on to other regions, and a global one is checked with no region at all.
            f"{start}:*::foundation-model/anthropic.*",
            *([model.name] if model.name.startswith("arn:") else []),
        ]
        invoke = ["bedrock:InvokeModel", "bedrock:InvokeModelWithResponseStream"]
        role.add_to_policy(iam.PolicyStatement(actions=invoke, resources=models))
        functions.allow("broker", ["sts:AssumeRole"], [role.role_arn])
        functions["broker"].add_environment("FORGEHAND_MODEL_ROLE", role.role_arn)
