"""What needs an operator, told to one topic."""

from aws_cdk import Aws, Duration
from aws_cdk import aws_cloudwatch as cloudwatch
from aws_cdk import aws_cloudwatch_actions as actions
from aws_cdk import aws_iam as iam
from aws_cdk import aws_sns as sns
from aws_cdk import aws_sns_subscriptions as subscriptions
from aws_cdk import aws_sqs as sqs
from constructs import Construct

from forgehand import metrics
from forgehand.config.settings import Settings


class Alarms(Construct):
    def __init__(self, scope: Construct, settings: Settings, dead_letters: sqs.IQueue) -> None:
        super().__init__(scope, "Alarms")
        self._name = settings.name
        self.topic = sns.Topic(self, "Topic", enforce_ssl=True)
        # The policy that demands TLS replaces the default one, which let the account's alarms publish.
        self.topic.add_to_resource_policy(
            iam.PolicyStatement(
                principals=[iam.ServicePrincipal("cloudwatch.amazonaws.com")],
                actions=["sns:Publish"],
                resources=[self.topic.topic_arn],
                conditions={"StringEquals": {"aws:SourceAccount": Aws.ACCOUNT_ID}},
            )
        )
        for address in dict.fromkeys(settings.alarms.email):
            self.topic.add_subscription(subscriptions.EmailSubscription(address))
        self._alarm(
            "DeadLetters",
            dead_letters.metric_approximate_number_of_messages_visible(),
            "Events could not be handled. See them with `forgehand dead-letters`, fix the cause, then add --replay.",
        )
        self._alarm(
            "StuckRuns",
            self._metric(metrics.STUCK_RUNS, "Maximum", Duration.minutes(5)),
            "A run makes no progress, or cannot be repaired. The sweeper's log names it.",
            periods=3,
        )
        self._alarm(
            "Spending",
            self._metric(metrics.SPENT_USD, "Sum", Duration.days(1)),
            f"The model cost more than ${settings.alarms.daily_usd:g} within a day. The dashboard shows on what.",
            above=settings.alarms.daily_usd,
        )

    def _metric(self, name: str, statistic: str, period: Duration) -> cloudwatch.Metric:
        return cloudwatch.Metric(
            namespace=metrics.NAMESPACE,
            metric_name=name,
            dimensions_map={metrics.DIMENSION: self._name},
            statistic=statistic,
            period=period,
        )

    def _alarm(self, name: str, metric: cloudwatch.Metric, advice: str, above: float = 0, periods: int = 1) -> None:
        metric.create_alarm(
            self,
            name,
            alarm_name=f"{self._name}-{name}",
            alarm_description=advice,
            threshold=above,
            comparison_operator=cloudwatch.ComparisonOperator.GREATER_THAN_THRESHOLD,
            evaluation_periods=periods,
            treat_missing_data=cloudwatch.TreatMissingData.NOT_BREACHING,
        ).add_alarm_action(actions.SnsAction(self.topic))
