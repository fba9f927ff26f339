"""The emulator has no Service Quotas, so botocore's stubber checks these calls against the service's model."""

from types import SimpleNamespace

import boto3
import pytest
from botocore.stub import Stubber

from forgehand.config.settings import Settings
from forgehand.config.spares import SpareWorkers
from forgehand_cli.operating.account_checks import fargate_quota, lambda_quota
from forgehand_cli.operating.findings import check
from tests.support.templates import EXAMPLES

QUOTA = {"ServiceCode": "fargate", "QuotaCode": "L-3032A538"}


def finding(look, client):
    return check("quota", lambda: look(SimpleNamespace(client=lambda _: client), Settings.load(EXAMPLES[1])))


@pytest.mark.parametrize(("vcpus", "verdict"), [(2, "FAIL"), (6, "note"), (24, "ok")])
def test_the_fargate_quota_is_compared_with_the_largest_workers(vcpus, verdict):
    with Stubber(client := boto3.client("service-quotas")) as stub:
        stub.add_client_error("get_service_quota", "NoSuchResourceException", expected_params=QUOTA)
        stub.add_response("get_aws_default_service_quota", {"Quota": {"Value": vcpus}}, QUOTA)
        found = finding(fargate_quota, client)
    assert found.verdict == verdict and "24" in found.text


def test_spares_need_their_share_of_the_fargate_quota():
    settings = Settings.load(EXAMPLES[1])
    settings.worker.cpu, settings.worker.spare_workers = 1024, SpareWorkers(count=3)
    with Stubber(client := boto3.client("service-quotas")) as stub:
        stub.add_response("get_service_quota", {"Quota": {"Value": 27}}, QUOTA)
        assert "at most 27" in fargate_quota(SimpleNamespace(client=lambda _: client), settings)


def test_a_new_accounts_ten_functions_at_once_are_too_few():
    with Stubber(client := boto3.client("lambda")) as stub:
        stub.add_response("get_account_settings", {"AccountLimit": {"UnreservedConcurrentExecutions": 10}})
        assert "Concurrent executions" in finding(lambda_quota, client).text
