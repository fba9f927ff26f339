"""Who may do what, in one place."""

from aws_cdk import ArnFormat, Stack

from forgehand.storage.bucket import KEPT
from forgehand.storage.secrets import MODEL_BUNDLE
from forgehand_infra.functions import Functions
from forgehand_infra.storage import Storage
from forgehand_infra.workers import Workers

_RUNNING = "router step broker api sweeper"


def grant_all(functions: Functions, storage: Storage, workers: Workers, bus_arn: str, machines: str) -> None:
    """`machines` is the common start of the state machines' ARNs."""
    allow, table, bucket = functions.allow, storage.table.table_arn, storage.bucket
    allow(f"webhook {_RUNNING}", ["events:PutEvents"], [bus_arn])

    allow(_RUNNING, [f"dynamodb:{action}" for action in ("GetItem", "PutItem", "DeleteItem", "Query")], [table])
    allow("step api sweeper", ["dynamodb:Query"], [f"{table}/index/*"])

    allow("webhook", ["s3:PutObject"], [bucket.arn_for_objects(f"{KEPT}*")])
    allow(_RUNNING, ["s3:GetObject", "s3:PutObject"], [bucket.arn_for_objects("*")])
    # Without this, S3 answers 403 instead of 404 for what does not exist.
    allow(_RUNNING, ["s3:ListBucket"], [bucket.bucket_arn])

    executions = machines.replace(":stateMachine:", ":execution:")
    # AWS documents no resource for these two: the task token is what gives the right.
    allow(_RUNNING, ["states:SendTaskSuccess"], ["*"])
    allow("api", ["states:SendTaskHeartbeat"], ["*"])
    allow("router step api sweeper", ["states:StartExecution"], [f"{machines}*"])
    allow("router step api sweeper", ["states:DescribeExecution", "states:StopExecution"], [f"{executions}*"])

    for name in _RUNNING.split():
        workers.let_manage(functions.roles[name])
    workers.let_list(functions.roles["sweeper"])

    for bundle, names in storage.secrets.items():
        readers = "broker" if bundle == MODEL_BUNDLE else "webhook router step broker sweeper"
        if names:
            allow(readers, ["secretsmanager:GetSecretValue"], [_secret_arn(Stack.of(storage), name) for name in names])


def _secret_arn(stack: Stack, name: str) -> str:
    if name.startswith("arn:"):
        return name
    return stack.format_arn(
        service="secretsmanager",
        resource="secret",
        resource_name=f"{name}-??????",
        arn_format=ArnFormat.COLON_RESOURCE_NAME,
    )
