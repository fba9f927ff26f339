"""What stands before the API: where the dashboard is served, and who vouches for its users."""

from constructs import Construct

from forgehand.config.settings import Settings
from forgehand_infra.gateway import Gateway


class Edge(Construct):
    def __init__(self, scope: Construct, settings: Settings, gateway: Gateway, local_url: str | None) -> None:
        super().__init__(scope, "Edge")
        self.url = local_url or gateway.api.api_endpoint
        self.sign_in = {"ISSUER": self.url, "KEYS": f"{self.url}/.well-known/jwks.json", "CLIENT": settings.name}
        """The API function's settings for checking tokens."""
