"""Each patch makes the emulator do what AWS documents. These fail if a new version of the emulator undoes one."""

import io
import json
import uuid
import zipfile
from concurrent.futures import ThreadPoolExecutor

import boto3
import pytest
from botocore.exceptions import ClientError

from forgehand_cli.children import wait_until
from forgehand_cli.local.emulator import ACCOUNT, REGION

HANDLER = """\
import json, os, time

class Transient(Exception):
    pass

def handler(event, context):
    event = event.get("detail") or event
    with open(event["notes"], "a") as notes:
        print(json.dumps(event), file=notes)
    time.sleep(event.get("sleep", 0))
    print("Handled")
    if event.get("fail"):
        raise Transient("Not now")
    return os.getpid()
"""


def policy(*statements):
    return json.dumps({"Version": "2012-10-17", "Statement": [{"Effect": "Allow"} | each for each in statements]})


def new_role(emulator, *statements):
    iam, name = emulator.client("iam"), uuid.uuid4().hex
    trust = policy(
        {
            "Action": "sts:AssumeRole",
            "Principal": {"AWS": "*", "Service": ["lambda.amazonaws.com", "states.amazonaws.com"]},
        }
    )
    arn = iam.create_role(RoleName=name, AssumeRolePolicyDocument=trust)["Role"]["Arn"]
    iam.put_role_policy(RoleName=name, PolicyName="own", PolicyDocument=policy(*statements))
    return arn


def client_as(emulator, service, *statements):
    given = emulator.client("sts").assume_role(RoleArn=new_role(emulator, *statements), RoleSessionName="test")
    keys = (given["Credentials"][part] for part in ("AccessKeyId", "SecretAccessKey", "SessionToken"))
    return boto3.Session(*keys, region_name=REGION).client(service, endpoint_url=emulator.url)


@pytest.fixture(scope="module")
def role(emulator):
    return new_role(emulator, {"Action": "*", "Resource": "*"})


@pytest.fixture(scope="module")
def function(emulator, role):
    code = io.BytesIO()
    with zipfile.ZipFile(code, "w") as archive:
        archive.writestr("notes.py", HANDLER)
    functions = emulator.client("lambda")
    made = functions.create_function(
        FunctionName="notes",
        Runtime="python3.13",
        Role=role,
        Handler="notes.handler",
        Timeout=30,
        Code={"ZipFile": code.getvalue()},
    )
    functions.add_permission(
        FunctionName="notes", StatementId="rules", Action="lambda:InvokeFunction", Principal="events.amazonaws.com"
    )
    return made["FunctionArn"]


class Notes:
    """The events that the function has had."""

    def __init__(self, path):
        self.path, self.event = path, {"notes": str(path)}
        path.touch()

    def wait(self, count=1):
        wait_until(lambda: self.path.read_text().count("\n") >= count, "the function", 30)
        return [json.loads(line) for line in self.path.read_text().splitlines()]


@pytest.fixture
def notes(tmp_path):
    return Notes(tmp_path / "notes")


@pytest.fixture
def machines(emulator):
    return emulator.client("stepfunctions")


@pytest.fixture
def wait(machines, role, function, notes):
    """Starts a machine that waits on a token, and would retry and catch any error. Gives a look at its execution."""

    def start(fail=False, **task):
        payload = notes.event | {"fail": fail, "token.$": "$$.Task.Token"}
        waiting = {
            "Type": "Task",
            "Resource": "arn:aws:states:::lambda:invoke.waitForTaskToken",
            "Parameters": {"FunctionName": function, "Payload": payload},
            "Catch": [{"ErrorEquals": ["States.ALL"], "Next": "caught"}],
            "End": True,
        }
        definition = json.dumps({"StartAt": "wait", "States": {"wait": waiting | task, "caught": {"Type": "Succeed"}}})
        made = machines.create_state_machine(name=uuid.uuid4().hex, definition=definition, roleArn=role)
        arn = machines.start_execution(stateMachineArn=made["stateMachineArn"])["executionArn"]
        return lambda: machines.describe_execution(executionArn=arn)

    return start


def output_of(execution):
    return json.loads(wait_until(lambda: execution().get("output"), "the execution to end", 30))


def test_a_function_that_raises_fails_its_waiting_task_by_the_name_of_the_class(wait):
    assert output_of(wait(fail=True))["Error"] == "Transient"


def test_a_missed_heartbeat_times_the_task_out(wait, notes, machines):
    assert output_of(wait(HeartbeatSeconds=1))["Error"] == "States.Timeout"
    with pytest.raises(machines.exceptions.TaskTimedOut):
        machines.send_task_heartbeat(taskToken=notes.wait()[0]["token"])


def test_a_token_takes_one_answer(wait, notes, machines):
    execution, token = wait(), notes.wait()[0]["token"]
    machines.send_task_success(taskToken=token, output="1")
    with pytest.raises(machines.exceptions.TaskTimedOut):
        machines.send_task_success(taskToken=token, output="2")
    assert output_of(execution) == 1


def test_a_stopped_execution_refuses_its_token_and_is_neither_retried_nor_caught(wait, notes, machines):
    execution = wait(Retry=[{"ErrorEquals": ["States.ALL"], "IntervalSeconds": 0}])
    token = notes.wait()[0]["token"]
    machines.stop_execution(executionArn=execution()["executionArn"])
    with pytest.raises(machines.exceptions.TaskTimedOut):
        machines.send_task_success(taskToken=token, output="1")
    # A whole other execution gives the stopped one time to go wrong.
    output_of(wait(HeartbeatSeconds=1))
    assert execution()["status"] == "ABORTED" and len(notes.wait()) == 2


def test_a_burst_is_served_in_full_by_a_few_processes(emulator, function, notes):
    functions = emulator.client("lambda")

    def call(_):
        return json.load(
            functions.invoke(FunctionName=function, Payload=json.dumps(notes.event | {"sleep": 0.1}))["Payload"]
        )

    with ThreadPoolExecutor(10) as pool:
        processes = list(pool.map(call, range(10)))
    assert all(isinstance(process, int) for process in processes) and len(set(processes)) <= 4


def publish(emulator, function, detail, **target):
    events, source = emulator.client("events"), uuid.uuid4().hex
    events.put_rule(Name=source, EventPattern=json.dumps({"source": [source]}))
    events.put_targets(Rule=source, Targets=[{"Id": "function", "Arn": function, **target}])
    events.put_events(Entries=[{"Source": source, "DetailType": "test", "Detail": json.dumps(detail)}])


def test_an_event_that_fails_is_tried_three_times_and_then_goes_to_the_destination(emulator, function, notes):
    sqs = emulator.client("sqs")
    queue = sqs.create_queue(QueueName="failed")["QueueUrl"]
    destination = {"OnFailure": {"Destination": f"arn:aws:sqs:{REGION}:{ACCOUNT}:failed"}}
    emulator.client("lambda").put_function_event_invoke_config(FunctionName=function, DestinationConfig=destination)
    publish(emulator, function, notes.event | {"fail": True})
    [letter] = wait_until(lambda: sqs.receive_message(QueueUrl=queue).get("Messages"), "a dead letter", 30)
    assert json.loads(letter["Body"])["requestPayload"]["detail"]["fail"] and len(notes.wait()) == 3


def test_a_target_is_told_its_scheduled_time(emulator, function, notes):
    publish(emulator, function, {}, Input=json.dumps(notes.event | {"at": "<aws.scheduler.scheduled-time>"}))
    assert notes.wait()[0]["at"].endswith(":00Z")


def test_ecs_checks_the_revision_of_a_family_and_the_arn_of_a_task(emulator):
    ecs, start = emulator.client("ecs"), f"arn:aws:ecs:{REGION}:{ACCOUNT}"
    ecs.create_cluster(clusterName="ours")
    ecs.register_task_definition(family="worker", containerDefinitions=[{"name": "worker", "image": "none"}])

    def allowed(definition, tasks):
        running = {"Action": "ecs:RunTask", "Resource": f"{start}:task-definition/{definition}"}
        managing = {"Action": ["ecs:StopTask", "ecs:DescribeTasks"], "Resource": f"{start}:task/{tasks}"}
        return client_as(emulator, "ecs", running, managing)

    right, wrong = allowed("worker:*", "ours/*"), allowed("worker", "theirs/*")
    task = right.run_task(cluster="ours", taskDefinition="worker")["tasks"][0]["taskArn"]
    calls = {"run_task": {"taskDefinition": "worker"}, "describe_tasks": {"tasks": [task]}, "stop_task": {"task": task}}
    for operation, arguments in calls.items():
        with pytest.raises(ClientError, match="AccessDenied"):
            getattr(wrong, operation)(cluster="ours", **arguments)
        getattr(right, operation)(cluster="ours", **arguments)


def test_loopback_passes_a_policy_that_demands_tls(emulator):
    objects = {"Action": "s3:PutObject", "Resource": "arn:aws:s3:::secure/*"}
    insecure = {"Effect": "Deny", "Principal": "*", "Condition": {"Bool": {"aws:SecureTransport": "false"}}}
    s3 = emulator.client("s3")
    s3.create_bucket(Bucket="secure")
    s3.put_bucket_policy(Bucket="secure", Policy=policy(objects | insecure))
    client_as(emulator, "s3", objects).put_object(Bucket="secure", Key="key", Body=b"kept")
    assert s3.get_object(Bucket="secure", Key="key")["Body"].read() == b"kept"
