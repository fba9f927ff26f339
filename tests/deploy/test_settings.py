"""What AWS would refuse halfway through a deploy is refused when the settings are read."""

import re
from typing import get_args

import pytest
import yaml
from moto import mock_aws
from pydantic import BaseModel

from forgehand.config.reading import ConfigError, read
from forgehand.config.settings import Settings
from forgehand.errors import Problem
from forgehand_cli import secrets
from forgehand_cli.account import Account
from tests.support.templates import EXAMPLES, ROOT


def settings_with(lines):
    written = yaml.safe_load(EXAMPLES[1].read_text()) | yaml.safe_load(lines)
    return read("forgehand.yml", yaml.safe_dump(written).encode(), Settings)


@pytest.mark.parametrize(
    ("lines", "advice"),
    [
        ("worker: {cpu: 2}", "1024ths of a processor"),
        ("worker: {cpu: 4096}", "memory is from 8192 to 30720 MB"),
        ("worker: {repositories: {a/b: {memory: 16384}}}", "memory is from 2048 to 8192 MB"),
        ("network: {vpc: main, subnets: subnet-0123abcd}", "network.vpc: expected a VPC's id"),
        ("network: {vpc: vpc-0123abcd}", "network.subnets: this key is required"),
        ("name: default", "already has an event bus"),
        ("limits: {takeover_seconds: 604800}", "takeover_seconds: .*86400"),
        ("alarms: {email: platform}", "expected an email address"),
        ("model: {name: claude-opus-5-6}", "api_key is required"),
        ("model: {provider: Bedrock, name: claude-opus-5-6}", "Write global.anthropic.claude-opus-5-6"),
        ("model: {region: eu-west-1, api_key: {env: KEY}}", "region is for Bedrock"),
    ],
)
def test_a_mistake_is_named_with_its_fix(lines, advice):
    with pytest.raises(ConfigError, match=advice):
        settings_with(lines)


def test_bedrock_is_reached_in_the_stacks_region_unless_another_is_named():
    assert settings_with("model: {provider: bedrock}").model.address("eu-west-1").endswith(".eu-west-1.amazonaws.com")
    assert ".us-west-2." in settings_with("model: {provider: bedrock, region: US-West-2}").model.address("eu-west-1")


@mock_aws
def test_a_secret_of_the_operators_own_must_exist_before_a_deploy():
    account, settings = Account("forgehand"), Settings.load(EXAMPLES[1])
    account.client("secretsmanager").create_secret(Name="gitlab/webhook", SecretString="value")
    with pytest.raises(Problem, match=r"gitlab/smithy is missing or empty\. Create it"):
        secrets.to_push(settings, {}, account)
    with pytest.raises(Problem, match="No stack forgehand is deployed in us-east-1"):
        _ = account.outputs


def keys_of(annotation):
    if isinstance(annotation, type) and issubclass(annotation, BaseModel):
        for name, field in annotation.model_fields.items():
            yield name
            yield from keys_of(field.annotation)
    for inner in get_args(annotation):
        yield from keys_of(inner)


def test_the_manual_names_every_setting():
    words = set(re.findall(r"\w+", (ROOT / "docs/configuration.md").read_text()))
    assert set(keys_of(Settings)) - words == set()
