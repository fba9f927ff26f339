import boto3
import pytest
from moto import mock_aws

from tests.support.tables import make_table


@pytest.fixture
def moto(monkeypatch):
    for name, value in {"TABLE": "table", "BUCKET": "bucket", "BUS": "default"}.items():
        monkeypatch.setenv(f"FORGEHAND_{name}", value)
    with mock_aws(config={"stepfunctions": {"execute_state_machine": True}}):
        make_table(boto3.client("dynamodb"))
        boto3.client("s3").create_bucket(Bucket="bucket")
        yield
