"""Fargate tasks."""

from contextlib import suppress

from botocore.exceptions import ClientError

from forgehand.aws import logger, setting
from forgehand.errors import Problem
from forgehand.instance import Instance

CONTAINER = "worker"
_NO_ROOM = ("limit on the number", "capacity is unavailable", "rate exceeded")


def family(instance_name: str, profile: int) -> str:
    return f"{instance_name}-worker-{profile}"


def run_task(instance: Instance, profile: int, worker: str, ticket: str) -> str | None:
    """The task's ARN, or None if Fargate has no room for it now."""
    environment = {"FORGEHAND_WORKER": worker, "FORGEHAND_TICKET": ticket, "FORGEHAND_BROKER": setting("BROKER")}
    try:
        answer = instance.aws.ecs.run_task(
            cluster=setting("CLUSTER"),
            taskDefinition=family(instance.settings.name, profile),
            launchType="FARGATE",
            startedBy=worker,
            networkConfiguration={
                "awsvpcConfiguration": {
                    "subnets": setting("SUBNETS").split(","),
                    "securityGroups": [setting("SECURITY_GROUP")],
                    "assignPublicIp": "ENABLED" if setting("PUBLIC_IP") == "true" else "DISABLED",
                }
            },
            overrides={
                "containerOverrides": [
                    {"name": CONTAINER, "environment": [{"name": n, "value": v} for n, v in environment.items()]}
                ]
            },
        )
    except ClientError as error:
        if error.response["Error"]["Code"] in ("ServerException", "ThrottlingException"):
            return None
        reason = error.response["Error"]["Message"]
    else:
        if answer["tasks"]:
            return answer["tasks"][0]["taskArn"]
        reason = answer["failures"][0].get("reason", "no reason given")
    if any(sign in reason.lower() for sign in _NO_ROOM):
        logger.warning("Fargate has no room", reason=reason)
        return None
    raise Problem(f"AWS refused to start a worker: {reason}")


def stop_task(instance: Instance, task: str, reason: str) -> None:
    # ECS forgets a task some time after it has stopped.
    with suppress(instance.aws.ecs.exceptions.InvalidParameterException):
        instance.aws.ecs.stop_task(cluster=setting("CLUSTER"), task=task, reason=reason)


def why_stopped(instance: Instance, task: str) -> str | None:
    """None while the task runs, or is too new for ECS to know."""
    for found in instance.aws.ecs.describe_tasks(cluster=setting("CLUSTER"), tasks=[task])["tasks"]:
        if found["desiredStatus"] == "STOPPED":
            return found.get("stoppedReason") or "it stopped"
    return None


def running(instance: Instance) -> dict[str, str]:
    """The worker that each task was started as, by the task's ARN."""
    ecs, cluster = instance.aws.ecs, setting("CLUSTER")
    # A page has at most the 100 tasks that one call may describe.
    pages = ecs.get_paginator("list_tasks").paginate(cluster=cluster, desiredStatus="RUNNING")
    described = (ecs.describe_tasks(cluster=cluster, tasks=page["taskArns"]) for page in pages if page["taskArns"])
    return {task["taskArn"]: task.get("startedBy", "") for page in described for task in page["tasks"]}
