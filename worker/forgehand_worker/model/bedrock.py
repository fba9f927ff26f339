"""Amazon Bedrock's InvokeModel API. The harness sends its requests unsigned, and they are signed here."""

import base64
import json
import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from typing import IO, Any, cast
from urllib.parse import quote

from botocore.auth import SigV4Auth
from botocore.awsrequest import AWSRequest
from botocore.credentials import Credentials
from botocore.eventstream import EventStreamBuffer

from forgehand.jobs import ModelAccess
from forgehand_worker.model.upstream import Onward

_PATH = re.compile(r"/model/(?P<model>\w[\w.:/-]*)/(?P<operation>invoke|invoke-with-response-stream)", re.ASCII)
# Others, such as the one for a service tier, would change the price behind the meter's back.
_PASSED = ("content-type", "accept", "x-amzn-bedrock-accept", "x-claude-code-session-id")


@dataclass(frozen=True)
class Bedrock:
    access: ModelAccess

    def environment(self, url: str, token: str) -> dict[str, str]:
        return {
            "CLAUDE_CODE_USE_BEDROCK": "1",
            "CLAUDE_CODE_SKIP_BEDROCK_AUTH": "1",
            "ANTHROPIC_BEDROCK_BASE_URL": url,
            "ANTHROPIC_AUTH_TOKEN": token,
            "AWS_REGION": self.access.region,
            "AWS_EC2_METADATA_DISABLED": "true",
        }

    def onward(self, path: str, query: str, headers: Mapping[str, str], body: IO[bytes]) -> Onward | None:
        if not (asked := _PATH.fullmatch(path)):
            return None
        url = f"{self.access.base_url}/model/{quote(asked['model'], safe='')}/{asked['operation']}"
        signed = AWSRequest("POST", url, {name: headers[name] for name in _PASSED if name in headers}, body)
        given = self.access.credentials
        if "api_key" in given:
            signed.headers["Authorization"] = f"Bearer {given['api_key']}"
        else:
            session = Credentials(given["access_key"], given["secret_key"], given["token"])
            SigV4Auth(session, "bedrock", self.access.region).add_auth(signed)
        return Onward(url, dict(signed.headers.items()), asked["model"])

    def stream_reader(self) -> Callable[[bytes], Iterator[dict[str, Any]]]:
        frames = EventStreamBuffer()

        def read(chunk: bytes) -> Iterator[dict[str, Any]]:
            frames.add_data(chunk)
            for frame in frames:
                if cast(dict[str, str], frame.headers).get(":event-type") == "chunk":
                    yield json.loads(base64.b64decode(json.loads(frame.payload)["bytes"]))

        return read


connect = Bedrock
