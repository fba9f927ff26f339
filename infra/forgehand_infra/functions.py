"""The Lambda functions, each with a role of its own."""

from typing import cast

from aws_cdk import Duration
from aws_cdk import aws_iam as iam
from aws_cdk import aws_lambda as lambda_
from constructs import Construct

from forgehand.workflows.catalog import Catalog
from forgehand_infra import bundles
from forgehand_infra.logs import log_group
from forgehand_infra.network import Network

# Memory in MB, which also buys processor time, and the timeout in seconds. The broker mostly sleeps.
_SIZES = {
    "webhook": (1024, 10),
    "router": (1024, 120),
    "step": (1024, 300),
    "broker": (256, 28),
    "api": (1024, 28),
    "sweeper": (256, 240),
}
_CALL_THE_FORGE = "router step broker sweeper"
_FOR_INTERFACES = [
    "ec2:AssignPrivateIpAddresses",
    "ec2:CreateNetworkInterface",
    "ec2:DeleteNetworkInterface",
    "ec2:DescribeNetworkInterfaces",
    "ec2:DescribeSubnets",
    "ec2:UnassignPrivateIpAddresses",
]


class Functions(Construct):
    def __init__(self, scope: Construct, catalog: Catalog, environment: dict[str, str], local: bool) -> None:
        super().__init__(scope, "Functions")
        runtime = lambda_.Runtime(f"python{bundles.PYTHON}", lambda_.RuntimeFamily.PYTHON)
        layer = lambda_.LayerVersion(self, "Library", code=lambda_.Code.from_asset(str(bundles.layer(local))))
        code = lambda_.Code.from_asset(str(bundles.functions(catalog.to_json())))
        self.by_name: dict[str, lambda_.Function] = {}
        self.roles: dict[str, iam.Role] = {}
        for name, (memory, seconds) in _SIZES.items():
            log = log_group(self, f"{name.title()}Log")
            role = iam.Role(self, f"{name.title()}Role", assumed_by=iam.ServicePrincipal("lambda.amazonaws.com"))
            log.grant_write(role)
            self.roles[name] = role
            self.by_name[name] = lambda_.Function(
                self,
                name.title(),
                runtime=runtime,
                architecture=lambda_.Architecture.ARM_64,
                code=code,
                handler=f"forgehand_functions.{name}.handler",
                layers=[layer],
                role=role,
                log_group=log,
                memory_size=memory,
                timeout=Duration.seconds(seconds),
                environment={f"FORGEHAND_{key}": value for key, value in environment.items()},
            )

    def __getitem__(self, name: str) -> lambda_.Function:
        return self.by_name[name]

    def join(self, network: Network) -> None:
        """Lets the functions reach a forge inside the operator's VPC."""
        self.allow(_CALL_THE_FORGE, _FOR_INTERFACES, ["*"])
        for name in _CALL_THE_FORGE.split():
            function = cast(lambda_.CfnFunction, self[name].node.default_child)
            function.vpc_config = lambda_.CfnFunction.VpcConfigProperty(
                subnet_ids=network.subnets, security_group_ids=[network.security_group]
            )

    def allow(self, names: str, actions: list[str], resources: list[str]) -> None:
        for name in names.split():
            self.roles[name].add_to_policy(iam.PolicyStatement(actions=actions, resources=resources))
