"""The HTTP API: webhooks, the broker and the operators' API. Each function checks its own callers."""

import json
from typing import cast

from aws_cdk import aws_apigatewayv2 as apigateway
from aws_cdk import aws_apigatewayv2_integrations as integrations
from constructs import Construct

from forgehand_infra.functions import Functions
from forgehand_infra.logs import log_group

_ROUTES = {
    "webhook": ("/webhooks/{connector}", apigateway.HttpMethod.POST),
    "broker": ("/broker/{operation}", apigateway.HttpMethod.POST),
    "api": ("/api/{proxy+}", apigateway.HttpMethod.ANY),
}
_LOGGED = {"id": "requestId", "route": "routeKey", "status": "status", "from": "identity.sourceIp"}


class Gateway(Construct):
    def __init__(self, scope: Construct, name: str) -> None:
        super().__init__(scope, "Gateway")
        self.api = apigateway.HttpApi(self, "Api", api_name=name, create_default_stage=False)
        throttle = apigateway.ThrottleSettings(rate_limit=200, burst_limit=1000)
        self.stage = self.api.add_stage("Stage", auto_deploy=True, throttle=throttle)
        line = json.dumps({key: f"$context.{variable}" for key, variable in _LOGGED.items()})
        stage = cast(apigateway.CfnStage, self.stage.node.default_child)
        stage.access_log_settings = apigateway.CfnStage.AccessLogSettingsProperty(
            destination_arn=log_group(self, "Log").log_group_arn, format=line
        )

    def connect(self, functions: Functions) -> None:
        for name, (path, method) in _ROUTES.items():
            integration = integrations.HttpLambdaIntegration(name.title(), functions[name])
            self.api.add_routes(path=path, methods=[method], integration=integration)
