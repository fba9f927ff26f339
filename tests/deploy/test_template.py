"""The template that goes to AWS, read by every checker that needs no account."""

import json
import subprocess
import sys
from fnmatch import fnmatchcase
from pathlib import Path
from string import Template as Substitutions

import yaml

from forgehand.workflows.library import shipped_folder
from forgehand.workflows.loading import load_catalog
from forgehand_cli import children, programs
from forgehand_cli.local.deploying import synthesize
from tests.support.templates import EXAMPLES, Template, several, spelled, unhashed


def test_cfn_lint_accepts_the_templates(real, private):
    # W3005 is a dependency that is stated twice, which the CDK does for every function's role.
    checks = ["--ignore-checks=W3005", "--include-checks=I3510", "--regions", "us-east-1", "eu-west-1"]
    command = [Path(sys.executable).with_name("cfn-lint"), *checks, "--", real.path, private.path]
    ended = subprocess.run(command, env=children.environment(), capture_output=True, text=True)
    assert (ended.returncode, ended.stdout) == (0, "")


def test_the_example_turns_every_workflow_on_and_asl_validator_accepts_each(real, tmp_path):
    machines = real.of("StepFunctions::StateMachine").values()
    shipped = {f"forgehand_{path.stem}" for path in shipped_folder().glob("*.yml")}
    assert {machine["StateMachineName"] for machine in machines} == shipped
    values = {"Partition": "aws", "StepFunction": "arn:aws:lambda:us-east-1:111122223333:function:step"}
    for machine in machines:
        assert machine["DefinitionSubstitutions"].keys() == values.keys()
        path = tmp_path / "machine.json"
        path.write_text(Substitutions(machine["DefinitionString"].replace("$$", "$$$$")).safe_substitute(values))
        command = [programs.node_tool("asl-validator"), "--json-path", path]
        subprocess.run(command, env=children.environment(PATH=programs.node_path()), check=True)


def test_cdk_nag_finds_only_what_has_a_reason(nagged):
    reasons = yaml.safe_load(Path(__file__).with_name("suppressions.yml").read_text())
    used, unexplained = set(), []
    for rule, path in nagged[1]:
        fitting = {number for number, reason in enumerate(reasons) if covers(reason, rule, path)}
        used |= fitting
        unexplained += [] if fitting else [(rule, path)]
    assert not unexplained, "mend these, or give the reason in suppressions.yml"
    assert [reason for number, reason in enumerate(reasons) if number not in used or not reason["because"]] == []


def covers(reason, rule, path):
    name, _, finding = rule.removesuffix("]").partition("[")
    return (
        name in several(reason["rule"])
        and any(fnmatchcase(path, pattern) for pattern in several(reason["at"]))
        and any(part in finding for part in several(reason.get("about", "")))
    )


def test_the_local_template_differs_only_in_edge_network_image_and_layer(real):
    local = Template(synthesize(EXAMPLES[0], load_catalog(EXAMPLES[0]), "http://127.0.0.1:8420"))
    assert local.resources.keys() <= real.resources.keys()
    only_real = {
        real.resources[name]["Metadata"]["aws:cdk:path"].split("/")[1]
        for name in real.resources.keys() - local.resources.keys()
    }
    assert {part for part in only_real if not part.startswith("Custom::")} <= {"Edge", "Network"}
    changed = {
        f"{resource['Type']} {where}"
        for name, resource in local.resources.items()
        for where in differences(resource.get("Properties"), real.resources[name].get("Properties"))
    }
    variables = {where for where in changed if "Environment.Variables" in where}
    assert {where.rpartition("FORGEHAND_")[2] for where in variables} <= {
        *("SUBNETS", "SECURITY_GROUP"),
        *("BROKER", "DASHBOARD"),
        *("ISSUER", "KEYS", "CLIENT", "SIGN_IN"),
    }
    assert changed - variables == {
        "AWS::ECS::TaskDefinition .ContainerDefinitions.0.Image",
        # The execution role's right to pull that image.
        "AWS::IAM::Policy .PolicyDocument.Statement",
        # The emulator's functions use the dependencies that are installed for this machine's processor.
        "AWS::Lambda::LayerVersion .Content.S3Key",
    }
    for role in local.of("IAM::Role"):
        assert local.grants(role) == real.grants(role) or role.startswith("WorkersExecutionRole")


def differences(one, other, where=""):
    if isinstance(one, list) and isinstance(other, list) and len(one) == len(other):
        one, other = dict(enumerate(one)), dict(enumerate(other))
    if isinstance(one, dict) and isinstance(other, dict):
        return [found for key in one | other for found in differences(one.get(key), other.get(key), f"{where}.{key}")]
    return [] if one == other else [where]


def test_what_holds_data_keeps_its_logical_id_and_outlives_the_stack(real):
    kept = {
        name for name, resource in real.resources.items() if resource.get("DeletionPolicy", "").startswith("Retain")
    }
    assert kept >= {"StorageTableB43FDCE7", "StorageBucket5CB7C8EA"}
    assert real.of("SecretsManager::Secret").keys() == {
        "StorageSecretconnectorsmainE29DEE4B",
        "StorageSecretmodel6C1E2BB8",
    }
    assert real.of("ApiGatewayV2::Api").keys() == {"GatewayApi4EDF2151"}, "a new API has a new webhook address"
    assert real.of("SQS::Queue").keys() == {"BusDeadLettersE6FC4FB5"}
    [table] = real.of("DynamoDB::Table").values()
    assert table["PointInTimeRecoverySpecification"] == {"PointInTimeRecoveryEnabled": True}
    for bucket in real.of("S3::Bucket").values():
        assert bucket["BucketEncryption"] and set(bucket["PublicAccessBlockConfiguration"].values()) == {True}


def test_each_function_has_its_own_role_with_no_wildcard_action(real, private):
    for template in (real, private):
        ours = [f for name, f in template.of("Lambda::Function").items() if name.startswith("Functions")]
        roles = {function["Role"]["Fn::GetAtt"][0] for function in ours}
        assert len(roles) == len(ours) == 6
        assert not [action for role in roles for action in template.grants(role) if "*" in action]
        anywhere = {action for role in roles for action, on in template.grants(role).items() if "*" in on}
        assert {action for action in anywhere if template is real or not action.startswith("ec2:")} == {
            *("states:SendTaskSuccess", "states:SendTaskHeartbeat", "ecs:ListTasks")
        }
    assert real.grants("FunctionsWebhookRole").keys() == {
        *("logs:CreateLogStream", "logs:PutLogEvents"),
        *("secretsmanager:GetSecretValue", "s3:PutObject", "events:PutEvents"),
    }
    readers = [
        role for role in real.of("IAM::Role") if role.startswith("Functions") and "/model-" in str(real.grants(role))
    ]
    assert [unhashed(role) for role in readers] == ["FunctionsBrokerRole"]


def test_the_grants_that_the_emulator_does_not_enforce(real):
    assert real.grants("WorkersTaskRole") == {}
    assert real.grants("MachinesRole") == {"lambda:InvokeFunction": {"<FunctionsStep>"}}
    for machine in real.of("StepFunctions::StateMachine").values():
        assert spelled(machine["RoleArn"]) == "<MachinesRole>"
        assert spelled(machine["DefinitionSubstitutions"]["StepFunction"]) == "<FunctionsStep>"
        tasks = [state for state in json.loads(machine["DefinitionString"])["States"].values() if "Resource" in state]
        called = {
            (task["Resource"].split(":::")[1].split(".")[0], task["Parameters"]["FunctionName"]) for task in tasks
        }
        assert called == {("lambda:invoke", "${StepFunction}")}
    step = real.grants("FunctionsStepRole")
    assert step["iam:PassRole"] == {"<WorkersTaskRole>", "<WorkersExecutionRole>"}
    assert step["ecs:RunTask"] == {"arn:<Partition>:ecs:<Region>:<AccountId>:task-definition/forgehand-worker-0:*"}


def test_by_default_nothing_in_the_network_is_billed_or_can_be_reached(real):
    assert not (real.of("EC2::NatGateway") or real.of("EC2::VPCEndpoint") or real.of("EC2::SecurityGroupIngress"))
    [group] = real.of("EC2::SecurityGroup").values()
    assert "SecurityGroupIngress" not in group
    assert not any("VpcConfig" in function for function in real.of("Lambda::Function").values())
    assert real.function("step")["Environment"]["Variables"]["FORGEHAND_PUBLIC_IP"] == "true"


def test_an_existing_vpc_holds_the_workers_and_the_functions_that_call_the_forge(private):
    subnets = load_catalog(EXAMPLES[1]).settings.network.subnets
    assert not private.of("EC2::VPC") and "VpcConfig" not in private.function("webhook")
    for name in ("router", "step", "broker", "sweeper"):
        function = private.function(name)
        assert function["VpcConfig"]["SubnetIds"] == subnets
        variables = function["Environment"]["Variables"]
        assert (variables["FORGEHAND_SUBNETS"], variables["FORGEHAND_PUBLIC_IP"]) == (",".join(subnets), "false")


def test_a_repository_gets_its_own_image_and_size(private):
    _, task = private.of("ECS::TaskDefinition").values()
    assert (task["Cpu"], task["Memory"], task["EphemeralStorage"]) == ("4096", "16384", {"SizeInGiB": 60})
    assert task["ContainerDefinitions"][0]["Image"].endswith("/forgehand-worker-java:1")
    pulled = private.grants("WorkersExecutionRole")["ecr:BatchGetImage"]
    assert "arn:<Partition>:ecr:eu-west-1:111122223333:repository/forgehand-worker-java" in pulled


def test_bedrock_needs_no_secret_and_only_the_broker_can_lend_its_role(private):
    assert not private.of("SecretsManager::Secret")
    assert private.grants("BedrockRole").keys() == {"bedrock:InvokeModel", "bedrock:InvokeModelWithResponseStream"}
    [role] = (role for name, role in private.of("IAM::Role").items() if name.startswith("BedrockRole"))
    [trust] = role["AssumeRolePolicyDocument"]["Statement"]
    assert spelled(trust["Principal"]["AWS"]) == "<FunctionsBrokerRole>"


def test_the_names_that_are_global_to_an_account_have_the_region_in_them(real):
    for kind in ("OriginAccessControl", "ResponseHeadersPolicy"):
        [properties] = real.of(f"CloudFront::{kind}").values()
        assert spelled(properties[f"{kind}Config"]["Name"]) == "<StackName>-<Region>"


def test_every_alarm_can_publish_to_the_one_topic(real):
    alarms = real.of("CloudWatch::Alarm").values()
    assert {alarm["AlarmName"] for alarm in alarms} == {
        f"forgehand-{n}" for n in ("DeadLetters", "StuckRuns", "Spending")
    }
    assert {spelled(action) for alarm in alarms for action in alarm["AlarmActions"]} == {"<AlarmsTopic>"}
    [policy] = real.of("SNS::TopicPolicy").values()
    allowed = [s["Principal"] for s in policy["PolicyDocument"]["Statement"] if s["Effect"] == "Allow"]
    assert allowed == [{"Service": "cloudwatch.amazonaws.com"}]
