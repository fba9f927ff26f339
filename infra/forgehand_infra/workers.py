"""Where workers run: a cluster, and a task definition for each profile."""

import re

from aws_cdk import Aws, Duration, Stack
from aws_cdk import aws_ecr as ecr
from aws_cdk import aws_ecr_assets as assets
from aws_cdk import aws_ecs as ecs
from aws_cdk import aws_iam as iam
from constructs import Construct

from forgehand.config.settings import Settings
from forgehand.config.worker import INCLUDED_DISK
from forgehand.workers.tasks import CONTAINER, family
from forgehand_infra import bundles
from forgehand_infra.logs import log_group

_ECS_TASKS = "ecs-tasks.amazonaws.com"
_IN_ECR = re.compile(r"(?P<account>\d{12})\.dkr\.ecr\.(?P<region>[\w-]+)\.amazonaws\.com/(?P<name>[^:@]+).*")


class Workers(Construct):
    def __init__(self, scope: Construct, settings: Settings, local: bool) -> None:
        super().__init__(scope, "Workers")
        self.cluster = ecs.CfnCluster(self, "Cluster")
        self.log = log_group(self, "Log")
        ecs_tasks = iam.ServicePrincipal(_ECS_TASKS)
        self.task_role = iam.Role(self, "TaskRole", assumed_by=ecs_tasks, description="Has no permissions, on purpose")
        self.execution_role = iam.Role(self, "ExecutionRole", assumed_by=ecs_tasks)
        self._families = [family(settings.name, number) for number in range(len(settings.worker.profiles()))]
        for number, profile in enumerate(settings.worker.profiles()):
            task = ecs.FargateTaskDefinition(
                self,
                f"Task{number}",
                family=self._families[number],
                cpu=profile.cpu,
                memory_limit_mib=profile.memory,
                ephemeral_storage_gib=profile.disk if profile.disk > INCLUDED_DISK else None,
                task_role=self.task_role,
                execution_role=self.execution_role,
                runtime_platform=ecs.RuntimePlatform(
                    cpu_architecture=ecs.CpuArchitecture.ARM64, operating_system_family=ecs.OperatingSystemFamily.LINUX
                ),
            )
            task.add_container(
                CONTAINER,
                image=self._image(task, "local" if local else profile.image),
                logging=ecs.LogDrivers.aws_logs(stream_prefix="worker", log_group=self.log),
                # Time to save the session and the work, and something to reap what the agent's programs orphan.
                stop_timeout=Duration.seconds(120),
                linux_parameters=ecs.LinuxParameters(task, "Linux", init_process_enabled=True),
            )

    def let_manage(self, role: iam.IRole) -> None:
        """ECS checks RunTask against the revision that a family's name stands for."""
        stack = Stack.of(self)
        revisions = [stack.format_arn(service="ecs", resource=f"task-definition/{name}:*") for name in self._families]
        tasks = stack.format_arn(service="ecs", resource=f"task/{self.cluster.ref}/*")
        for statement in (
            iam.PolicyStatement(actions=["ecs:RunTask"], resources=revisions),
            iam.PolicyStatement(actions=["ecs:StopTask", "ecs:DescribeTasks"], resources=[tasks]),
            iam.PolicyStatement(
                actions=["iam:PassRole"],
                resources=[self.task_role.role_arn, self.execution_role.role_arn],
                conditions={"StringEquals": {"iam:PassedToService": _ECS_TASKS}},
            ),
        ):
            role.add_to_principal_policy(statement)

    def let_list(self, role: iam.IRole) -> None:
        """ListTasks has no resource on Fargate, so a condition keeps it to our cluster."""
        ours = {"ArnEqualsIfExists": {"ecs:cluster": self.cluster.attr_arn}}
        role.add_to_principal_policy(iam.PolicyStatement(actions=["ecs:ListTasks"], resources=["*"], conditions=ours))

    def _image(self, scope: Construct, name: str | None) -> ecs.ContainerImage:
        if not name:
            return ecs.ContainerImage.from_asset(str(bundles.worker_context()), platform=assets.Platform.LINUX_ARM64)
        if found := _IN_ECR.fullmatch(name):
            arn = f"arn:{Aws.PARTITION}:ecr:{found['region']}:{found['account']}:repository/{found['name']}"
            ecr.Repository.from_repository_attributes(
                scope, "Repository", repository_arn=arn, repository_name=found["name"]
            ).grant_pull(self.execution_role)
        return ecs.ContainerImage.from_registry(name)
