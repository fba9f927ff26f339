"""The event bus and its rules. What cannot be delivered or handled ends in one dead-letter queue."""

from aws_cdk import Duration
from aws_cdk import aws_events as events
from aws_cdk import aws_events_targets as targets
from aws_cdk import aws_lambda as lambda_
from aws_cdk import aws_lambda_destinations as destinations
from aws_cdk import aws_sqs as sqs
from constructs import Construct

from forgehand.aws import SOURCE
from forgehand.receiving.hints import HINT
from forgehand.sweeping import SWEEP


class Bus(Construct):
    def __init__(self, scope: Construct, name: str) -> None:
        super().__init__(scope, "Bus")
        self.bus = events.EventBus(self, "Bus", event_bus_name=name)
        self.dead_letters = sqs.Queue(
            self,
            "DeadLetters",
            retention_period=Duration.days(14),
            encryption=sqs.QueueEncryption.SQS_MANAGED,
            enforce_ssl=True,
        )

    def connect(self, router: lambda_.Function, sweeper: lambda_.Function) -> None:
        # The next minute brings another sweep, and retries would pile up on a forge that hangs.
        for detail_type, function, retries in ((HINT, router, 2), (SWEEP, sweeper, 0)):
            pattern = events.EventPattern(source=[SOURCE], detail_type=[detail_type])
            rule = events.Rule(self, detail_type.title(), event_bus=self.bus, event_pattern=pattern)
            rule.add_target(targets.LambdaFunction(function, dead_letter_queue=self.dead_letters))
            function.configure_async_invoke(
                retry_attempts=retries, on_failure=destinations.SqsDestination(self.dead_letters)
            )
        minute = events.Rule(self, "Minute", schedule=events.Schedule.rate(Duration.minutes(1)))
        minute.add_target(targets.LambdaFunction(sweeper, dead_letter_queue=self.dead_letters))
