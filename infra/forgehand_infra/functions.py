"""The Lambda functions, each with a role of its own."""

from aws_cdk import Duration
from aws_cdk import aws_iam as iam
from aws_cdk import aws_lambda as lambda_
from aws_cdk import aws_logs as logs
from constructs import Construct

from forgehand.workflows.catalog import Catalog
from forgehand_infra import bundles

# Memory in MB, which also buys processor time, and the timeout in seconds. The broker mostly sleeps.
_SIZES = {
    "webhook": (1024, 10),
    "router": (1024, 120),
    "step": (1024, 300),
    "broker": (256, 28),
    "api": (1024, 28),
    "sweeper": (256, 240),
}


class Functions(Construct):
    def __init__(self, scope: Construct, catalog: Catalog, environment: dict[str, str], local: bool) -> None:
        super().__init__(scope, "Functions")
        runtime = lambda_.Runtime(f"python{bundles.PYTHON}", lambda_.RuntimeFamily.PYTHON)
        layer = lambda_.LayerVersion(self, "Library", code=lambda_.Code.from_asset(str(bundles.layer(local))))
        code = lambda_.Code.from_asset(str(bundles.functions(catalog.to_json())))
        self.by_name: dict[str, lambda_.Function] = {}
        self.roles: dict[str, iam.Role] = {}
        for name, (memory, seconds) in _SIZES.items():
            log = logs.LogGroup(self, f"{name.title()}Log", retention=logs.RetentionDays.ONE_MONTH)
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

    def allow(self, names: str, actions: list[str], resources: list[str]) -> None:
        for name in names.split():
            self.roles[name].add_to_policy(iam.PolicyStatement(actions=actions, resources=resources))
