"""The figures that the alarms watch. A metric is billed only for the hours in which it gets a value."""

from aws_lambda_powertools.metrics import MetricUnit, single_metric

from forgehand.instance import Instance

NAMESPACE = "Forgehand"
DIMENSION = "instance"
STUCK_RUNS = "StuckRuns"
SPENT_USD = "SpentUsd"


def emit(instance: Instance, name: str, value: float) -> None:
    """Writes a log line that CloudWatch turns into the metric."""
    if value > 0:
        with single_metric(name, MetricUnit.NoUnit, value, namespace=NAMESPACE) as metric:
            metric.add_dimension(DIMENSION, instance.settings.name)
