"""The API function in this process, on moto's table and bucket."""

import json
from types import SimpleNamespace

import boto3
import httpx
import pytest
from moto import mock_aws

from forgehand import instance as instances
from forgehand.api.app import serve
from forgehand.events import Event, order_of
from forgehand.runs.run import Run
from forgehand.subjects import Subject
from forgehand.workflows.loading import load_catalog
from forgehand_cli.demo.stage import scripted, write_settings
from forgehand_cli.local.sign_in import Issuer
from tests.support.tables import make_table


@pytest.fixture(scope="session")
def issuer(tmp_path_factory):
    return Issuer(tmp_path_factory.mktemp("issuer") / "key.pem", "http://127.0.0.1", "forgehand")


@pytest.fixture(scope="session")
def catalog(tmp_path_factory):
    forge = SimpleNamespace(url="http://127.0.0.1:9", token=str)
    return load_catalog(write_settings(forge, tmp_path_factory.mktemp("api"), {"model": scripted(forge.url)})[0])


@pytest.fixture
def instance(issuer, catalog, monkeypatch):
    names = {"TABLE": "table", "BUCKET": "bucket", "BUS": "default", "CLIENT": "forgehand"}
    for name, value in (names | {"ISSUER": "http://127.0.0.1", "KEYS": "http://127.0.0.1:9/keys"}).items():
        monkeypatch.setenv(f"FORGEHAND_{name}", value)
    monkeypatch.setattr("jwt.PyJWKClient.fetch_data", lambda _: issuer.keys())
    monkeypatch.setattr(instances, "deployed_catalog", lambda: json.loads(catalog.to_json()))
    with mock_aws():
        make_table(boto3.client("dynamodb"))
        boto3.client("s3").create_bucket(Bucket="bucket")
        yield instances.deployed()
    instances.deployed.cache_clear()


def _through_gateway(request):
    event = {
        "version": "2.0",
        "rawPath": request.url.path,
        "rawQueryString": request.url.query.decode(),
        "queryStringParameters": dict(request.url.params),
        "headers": dict(request.headers),
        "requestContext": {"stage": "$default", "http": {"method": request.method, "path": request.url.path}},
        "isBase64Encoded": False,
    }
    answer = serve(event | ({"body": request.content.decode()} if request.content else {}), None)
    return httpx.Response(answer["statusCode"], headers=answer["headers"], content=answer["body"])


@pytest.fixture
def api_with(instance):
    def client(token):
        headers = {"Authorization": f"Bearer {token}"} if token else {}
        transport = httpx.MockTransport(_through_gateway)
        return httpx.Client(base_url="http://127.0.0.1/api", headers=headers, transport=transport)

    return client


@pytest.fixture
def api(api_with, issuer):
    return api_with(issuer.token("ada"))


@pytest.fixture
def new_run(instance):
    def new(number=1, repository="acme/app", **fields):
        subject = Subject("main", repository, "issue", number)
        trigger = Event(key="assigned", kind="issue.assigned", subject=subject, at=1, order=order_of(1))
        blank = Run(
            id=Run.id_for(subject, "smithy-development"),
            workflow="smithy-development",
            actor="smithy",
            subject=subject,
            trigger=trigger,
            step="approval",
            limits=instance.settings.limits,
        )
        return instance.runs.change(blank.id, lambda run: run.set(**{"attempt": 1} | fields), lambda: blank)

    return new
