"""A state machine for each workflow."""

import json

from aws_cdk import Aws
from aws_cdk import aws_iam as iam
from aws_cdk import aws_lambda as lambda_
from aws_cdk import aws_stepfunctions as sfn
from constructs import Construct

from forgehand.workflows.catalog import Catalog
from forgehand.workflows.compiler import STEP_FUNCTION, compile_workflow


def machine_prefix(name: str) -> str:
    """The machines have fixed names, so that the functions which they call can know them."""
    return f"arn:{Aws.PARTITION}:states:{Aws.REGION}:{Aws.ACCOUNT_ID}:stateMachine:{name}_"


class Machines(Construct):
    def __init__(self, scope: Construct, catalog: Catalog, step: lambda_.IFunction) -> None:
        super().__init__(scope, "Machines")
        role = iam.Role(self, "Role", assumed_by=iam.ServicePrincipal("states.amazonaws.com"))
        role.add_to_policy(iam.PolicyStatement(actions=["lambda:InvokeFunction"], resources=[step.function_arn]))
        for name, workflow in catalog.workflows.items():
            machine = sfn.CfnStateMachine(
                self,
                name,
                state_machine_name=f"{catalog.settings.name}_{name}",
                role_arn=role.role_arn,
                definition_string=json.dumps(compile_workflow(workflow, catalog.settings.limits.takeover_seconds)),
                definition_substitutions={STEP_FUNCTION: step.function_arn, "Partition": Aws.PARTITION},
            )
            machine.node.add_dependency(role)
        steps = (each for workflow in catalog.workflows.values() for each in workflow.steps.values())
        if called := sorted({_function_arn(each.function) for each in steps if each.function}):
            step.add_to_role_policy(iam.PolicyStatement(actions=["lambda:InvokeFunction"], resources=called))


def _function_arn(function: str) -> str:
    here = f"arn:{Aws.PARTITION}:lambda:{Aws.REGION}:{Aws.ACCOUNT_ID}:function:"
    return function if function.startswith("arn:") else here + function
