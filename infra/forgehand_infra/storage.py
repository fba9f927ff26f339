"""The table and the bucket, which outlive the stack, and the secrets, which are deleted with it."""

from typing import Any

from aws_cdk import Duration, RemovalPolicy
from aws_cdk import aws_dynamodb as dynamodb
from aws_cdk import aws_s3 as s3
from aws_cdk import aws_secretsmanager as secretsmanager
from constructs import Construct

from forgehand.config.settings import Settings
from forgehand.storage.bucket import CACHES, EXPIRING, KEPT
from forgehand.storage.secrets import bundle_id
from forgehand.storage.table import EXPIRY, INDEX_ORDER, INDEXES


class Storage(Construct):
    def __init__(self, scope: Construct, settings: Settings) -> None:
        super().__init__(scope, "Storage")
        self.table = dynamodb.Table(
            self,
            "Table",
            partition_key=_text("pk"),
            sort_key=_text("sk"),
            billing_mode=dynamodb.BillingMode.PAY_PER_REQUEST,
            time_to_live_attribute=EXPIRY,
            point_in_time_recovery_specification={"point_in_time_recovery_enabled": True},
            removal_policy=RemovalPolicy.RETAIN_ON_UPDATE_OR_DELETE,
        )
        for index in INDEXES:
            self.table.add_global_secondary_index(
                index_name=index, partition_key=_text(index), sort_key=_text(INDEX_ORDER)
            )
        self.bucket = private_bucket(
            self,
            lifecycle_rules=[
                s3.LifecycleRule(prefix=CACHES, expiration=Duration.days(8)),
                s3.LifecycleRule(prefix=KEPT, expiration=Duration.days(15)),
                s3.LifecycleRule(prefix=EXPIRING, expiration=Duration.days(settings.retention_days)),
            ],
            removal_policy=RemovalPolicy.RETAIN_ON_UPDATE_OR_DELETE,
        )
        self.secrets: dict[str, list[str]] = {}
        """The names of the secrets that each connector, and the model, needs."""
        for bundle, secrets in settings.secrets().items():
            self.secrets[bundle] = sorted({secret.secret or bundle_id(settings.name, bundle) for secret in secrets})
            if any(secret.env for secret in secrets):
                # `forgehand secrets push` fills it. A generated value is never written again by a deploy.
                empty = secretsmanager.SecretStringGenerator(secret_string_template="{}", generate_string_key="-")
                name = bundle_id(settings.name, bundle)
                secretsmanager.Secret(self, f"Secret {bundle}", secret_name=name, generate_secret_string=empty)


def private_bucket(scope: Construct, **options: Any) -> s3.Bucket:
    encryption, blocked = s3.BucketEncryption.S3_MANAGED, s3.BlockPublicAccess.BLOCK_ALL
    return s3.Bucket(scope, "Bucket", encryption=encryption, block_public_access=blocked, enforce_ssl=True, **options)


def _text(name: str) -> dynamodb.Attribute:
    return dynamodb.Attribute(name=name, type=dynamodb.AttributeType.STRING)
