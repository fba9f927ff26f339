"""The S3 bucket, for whatever has no bound on its size: documents, sessions and unpushed work."""

import json
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from mypy_boto3_s3 import S3Client

FORMAT = 1
KEPT = "kept/"
"""Issues as webhooks showed them, needed only until a run has started."""
EXPIRING = "working/"
"""Sessions, attachments and unpushed work, which are deleted after `retention_days`."""
CACHES = "caches/"
"""Mirrors and what `setup` installed, by repository, each used for a week."""
_LINK_SECONDS = 900


class Bucket:
    def __init__(self, client: "S3Client", name: str) -> None:
        self._client = client
        self._name = name

    def read(self, key: str) -> Any:
        """The JSON document, or None."""
        content = self.read_bytes(key)
        return None if content is None else json.loads(content)["document"]

    def write(self, key: str, document: Any) -> None:
        self.write_bytes(key, json.dumps({"format": FORMAT, "document": document}).encode())

    def read_bytes(self, key: str) -> bytes | None:
        try:
            return self._client.get_object(Bucket=self._name, Key=key)["Body"].read()
        except self._client.exceptions.NoSuchKey:
            return None

    def write_bytes(self, key: str, content: bytes) -> None:
        self._client.put_object(Bucket=self._name, Key=key, Body=content)

    def link(self, key: str, write: bool) -> str:
        operation = "put_object" if write else "get_object"
        return self._client.generate_presigned_url(operation, {"Bucket": self._name, "Key": key}, _LINK_SECONDS)
