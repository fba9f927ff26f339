"""A schedule for each project that has one. It calls the router, which starts the project's workflow."""

import json

from aws_cdk import Aws
from aws_cdk import aws_iam as iam
from aws_cdk import aws_lambda as lambda_
from aws_cdk import aws_scheduler as scheduler
from aws_cdk import aws_sqs as sqs
from constructs import Construct

from forgehand.config.cron import to_eventbridge
from forgehand.config.settings import Settings


class Schedules(Construct):
    def __init__(self, scope: Construct, settings: Settings, router: lambda_.IFunction, dead: sqs.IQueue) -> None:
        super().__init__(scope, "Schedules")
        triggers = {name: project.trigger for name, project in settings.projects.items() if project.trigger.schedule}
        if not triggers:
            return
        ours = {"StringEquals": {"aws:SourceAccount": Aws.ACCOUNT_ID}}
        role = iam.Role(self, "Role", assumed_by=iam.ServicePrincipal("scheduler.amazonaws.com", conditions=ours))
        role.add_to_policy(iam.PolicyStatement(actions=["lambda:InvokeFunction"], resources=[router.function_arn]))
        role.add_to_policy(iam.PolicyStatement(actions=["sqs:SendMessage"], resources=[dead.queue_arn]))
        for name, trigger in triggers.items():
            schedule = scheduler.CfnSchedule(
                self,
                f"Project-{name}",
                description=f"Starts the project {name}",
                schedule_expression=to_eventbridge(str(trigger.schedule)),
                schedule_expression_timezone=trigger.timezone,
                flexible_time_window=scheduler.CfnSchedule.FlexibleTimeWindowProperty(mode="OFF"),
                target=scheduler.CfnSchedule.TargetProperty(
                    arn=router.function_arn,
                    role_arn=role.role_arn,
                    input=json.dumps({"project": name, "scheduled": "<aws.scheduler.scheduled-time>"}),
                    dead_letter_config=scheduler.CfnSchedule.DeadLetterConfigProperty(arn=dead.queue_arn),
                ),
            )
            schedule.node.add_dependency(role)
