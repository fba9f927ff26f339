"""What stands before the API: where the dashboard is served, and who vouches for its users."""

import hashlib

from aws_cdk import Aws, Duration, Fn, RemovalPolicy
from aws_cdk import aws_cloudfront as cloudfront
from aws_cdk import aws_cloudfront_origins as origins
from aws_cdk import aws_cognito as cognito
from aws_cdk import aws_s3 as s3
from aws_cdk import aws_s3_deployment as deployment
from constructs import Construct

from forgehand.api.sign_in import OPERATORS, TERMINAL_CALLBACK
from forgehand.config.settings import Settings
from forgehand_infra import site
from forgehand_infra.gateway import Gateway
from forgehand_infra.logs import log_group
from forgehand_infra.storage import private_bucket

# CloudFront's names are global to the account, which may have an instance of this name in another region.
_CLOUDFRONT_NAME = f"{Aws.STACK_NAME}-{Aws.REGION}"


class Edge(Construct):
    def __init__(self, scope: Construct, settings: Settings, gateway: Gateway, local_url: str | None) -> None:
        super().__init__(scope, "Edge")
        self.outputs: dict[str, str] = {}
        if local_url:
            self.url, issuer, client = local_url, local_url, settings.name
        else:
            # A prefix must be unique in its region, and Cognito refuses one with words such as "aws" in it.
            prefix = f"forgehand-{Aws.ACCOUNT_ID}-{hashlib.sha256(settings.name.encode()).hexdigest()[:8]}"
            hosted = f"https://{prefix}.auth.{Aws.REGION}.amazoncognito.com"
            # A deployment leaves its files when the whole stack goes, and a bucket with files cannot be deleted.
            bucket = private_bucket(self, removal_policy=RemovalPolicy.DESTROY, auto_delete_objects=True)
            self.url = f"https://{self._distribution(bucket, gateway, hosted).distribution_domain_name}"
            pool = self._pool(prefix)
            issuer = f"https://cognito-idp.{Aws.REGION}.amazonaws.com/{pool.user_pool_id}"
            client = self._client(pool).user_pool_client_id
            self._publish(bucket, {"issuer": issuer, "client": client, "hosted": hosted})
            self.outputs = {"UserPool": pool.user_pool_id, "Client": client}
        self.outputs["Dashboard"] = self.url
        self.sign_in = {"ISSUER": issuer, "KEYS": f"{issuer}/.well-known/jwks.json", "CLIENT": client}
        """The API function's settings for checking tokens."""

    def _distribution(self, bucket: s3.Bucket, gateway: Gateway, hosted: str) -> cloudfront.Distribution:
        """Pages are told apart after the `#`, so no error page is needed, which would also hide the API's errors."""
        access = cloudfront.S3OriginAccessControl(self, "Access", origin_access_control_name=_CLOUDFRONT_NAME)
        files = cloudfront.BehaviorOptions(
            origin=origins.S3BucketOrigin.with_origin_access_control(bucket, origin_access_control=access),
            viewer_protocol_policy=cloudfront.ViewerProtocolPolicy.REDIRECT_TO_HTTPS,
            response_headers_policy=self._headers(hosted),
        )
        api = cloudfront.BehaviorOptions(
            origin=origins.HttpOrigin(Fn.parse_domain_name(gateway.api.api_endpoint)),
            viewer_protocol_policy=cloudfront.ViewerProtocolPolicy.HTTPS_ONLY,
            allowed_methods=cloudfront.AllowedMethods.ALLOW_ALL,
            cache_policy=cloudfront.CachePolicy.CACHING_DISABLED,
            origin_request_policy=cloudfront.OriginRequestPolicy.ALL_VIEWER_EXCEPT_HOST_HEADER,
        )
        return cloudfront.Distribution(
            self,
            "Distribution",
            default_root_object="index.html",
            default_behavior=files,
            additional_behaviors={"/api/*": api},
        )

    def _headers(self, hosted: str) -> cloudfront.ResponseHeadersPolicy:
        security = cloudfront.ResponseSecurityHeadersBehavior(
            content_security_policy={"content_security_policy": site.content_policy(hosted), "override": True},
            content_type_options={"override": True},
            referrer_policy={"referrer_policy": cloudfront.HeadersReferrerPolicy.NO_REFERRER, "override": True},
            strict_transport_security={"access_control_max_age": Duration.days(365), "override": True},
        )
        return cloudfront.ResponseHeadersPolicy(
            self, "Headers", response_headers_policy_name=_CLOUDFRONT_NAME, security_headers_behavior=security
        )

    def _pool(self, prefix: str) -> cognito.UserPool:
        """With an email address as an alias, tokens and so timelines would name people by a UUID."""
        invitation = f"Sign in at {self.url} as {{username}} with this temporary password: {{####}}"
        pool = cognito.UserPool(
            self,
            "Users",
            self_sign_up_enabled=False,
            sign_in_case_sensitive=False,
            password_policy=cognito.PasswordPolicy(min_length=14),
            account_recovery=cognito.AccountRecovery.EMAIL_ONLY,
            auto_verify=cognito.AutoVerifiedAttrs(email=True),
            user_invitation=cognito.UserInvitationConfig(email_subject="Your Forgehand account", email_body=invitation),
            removal_policy=RemovalPolicy.DESTROY,
        )
        pool.add_domain("Domain", cognito_domain=cognito.CognitoDomainOptions(domain_prefix=prefix))
        pool.add_group("Operators", group_name=OPERATORS, description="May approve, cancel and take over runs")
        return pool

    def _client(self, pool: cognito.UserPool) -> cognito.UserPoolClient:
        return pool.add_client(
            "Client",
            auth_flows=cognito.AuthFlow(user_srp=True),
            o_auth=cognito.OAuthSettings(
                flows=cognito.OAuthFlows(authorization_code_grant=True),
                scopes=[cognito.OAuthScope.OPENID],
                callback_urls=[f"{self.url}/", TERMINAL_CALLBACK],
                logout_urls=[f"{self.url}/"],
            ),
            prevent_user_existence_errors=True,
            # The API does not see a revocation, so this is how long a removed operator stays one.
            access_token_validity=Duration.minutes(15),
            refresh_token_validity=Duration.days(7),
        )

    def _publish(self, bucket: s3.Bucket, sign_in: dict[str, str]) -> None:
        config = deployment.Source.json_data(site.CONFIG_FILE, {"sign_in": sign_in})
        deployment.BucketDeployment(
            self,
            "Files",
            sources=[deployment.Source.asset(str(site.built())), config],
            destination_bucket=bucket,
            # CloudFront and browsers ask whether a file has changed, so a deploy needs no invalidation.
            cache_control=[deployment.CacheControl.no_cache()],
            memory_limit=512,
            log_group=log_group(self, "FilesLog"),
        )
