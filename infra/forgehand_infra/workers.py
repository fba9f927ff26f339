"""Where workers run: a cluster, a network with no way in, and a task definition for each profile."""

from aws_cdk import Stack
from aws_cdk import aws_ec2 as ec2
from aws_cdk import aws_ecr_assets as assets
from aws_cdk import aws_ecs as ecs
from aws_cdk import aws_iam as iam
from aws_cdk import aws_logs as logs
from constructs import Construct

from forgehand.config.settings import Settings
from forgehand.workers.tasks import CONTAINER
from forgehand_infra import bundles


class Workers(Construct):
    def __init__(self, scope: Construct, settings: Settings, local: bool) -> None:
        super().__init__(scope, "Workers")
        self._name = settings.name
        self.cluster = ecs.CfnCluster(self, "Cluster")
        self.environment = {"CLUSTER": self.cluster.ref} | (_NO_NETWORK if local else self._network())
        ecs_tasks = iam.ServicePrincipal("ecs-tasks.amazonaws.com")
        self.task_role = iam.Role(self, "TaskRole", assumed_by=ecs_tasks, description="Has no permissions, on purpose")
        self.execution_role = iam.Role(self, "ExecutionRole", assumed_by=ecs_tasks)
        log = ecs.LogDrivers.aws_logs(
            stream_prefix="worker", log_group=logs.LogGroup(self, "Log", retention=logs.RetentionDays.ONE_MONTH)
        )
        for number, profile in enumerate(settings.worker.profiles()):
            task = ecs.FargateTaskDefinition(
                self,
                f"Task{number}",
                family=f"{settings.name}-worker-{number}",
                cpu=profile.cpu,
                memory_limit_mib=profile.memory,
                task_role=self.task_role,
                execution_role=self.execution_role,
                runtime_platform=ecs.RuntimePlatform(cpu_architecture=ecs.CpuArchitecture.ARM64),
            )
            task.add_container(CONTAINER, image=_image("local" if local else profile.image), logging=log)

    def let_manage(self, role: iam.IRole) -> None:
        stack = Stack.of(self)
        definitions = stack.format_arn(service="ecs", resource=f"task-definition/{self._name}-worker-*")
        tasks = stack.format_arn(service="ecs", resource=f"task/{self.cluster.ref}/*")
        for statement in (
            iam.PolicyStatement(actions=["ecs:RunTask"], resources=[definitions]),
            iam.PolicyStatement(actions=["ecs:StopTask", "ecs:DescribeTasks"], resources=[tasks]),
            iam.PolicyStatement(
                actions=["iam:PassRole"], resources=[self.task_role.role_arn, self.execution_role.role_arn]
            ),
        ):
            role.add_to_principal_policy(statement)

    def let_list(self, role: iam.IRole) -> None:
        """ListTasks has no resource on Fargate, so a condition keeps it to our cluster."""
        ours = {"ArnEqualsIfExists": {"ecs:cluster": self.cluster.attr_arn}}
        role.add_to_principal_policy(iam.PolicyStatement(actions=["ecs:ListTasks"], resources=["*"], conditions=ours))

    def _network(self) -> dict[str, str]:
        """Public subnets need no NAT gateway, which alone would cost ten times the rest."""
        public = ec2.SubnetConfiguration(
            name="Public", subnet_type=ec2.SubnetType.PUBLIC, map_public_ip_on_launch=False
        )
        vpc = ec2.Vpc(
            self, "Vpc", max_azs=2, nat_gateways=0, subnet_configuration=[public], restrict_default_security_group=False
        )
        group = ec2.SecurityGroup(self, "SecurityGroup", vpc=vpc, description="Forgehand workers: no inbound traffic")
        subnets = ",".join(subnet.subnet_id for subnet in vpc.public_subnets)
        return {"SUBNETS": subnets, "SECURITY_GROUP": group.security_group_id, "PUBLIC_IP": "true"}


_NO_NETWORK = {"SUBNETS": "local", "SECURITY_GROUP": "local", "PUBLIC_IP": "false"}


def _image(name: str | None) -> ecs.ContainerImage:
    if name:
        return ecs.ContainerImage.from_registry(name)
    return ecs.ContainerImage.from_asset(str(bundles.worker_context()), platform=assets.Platform.LINUX_ARM64)
