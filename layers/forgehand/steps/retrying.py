"""Tells the errors that pass by themselves, for which a step is retried for an hour and not for seconds."""

from botocore.exceptions import ClientError, ConnectionError, HTTPClientError

from forgehand.errors import Transient

_THROTTLED = ("ThrottlingException", "ProvisionedThroughputExceededException", "RequestLimitExceeded", "SlowDown")


def will_pass(error: Exception) -> bool:
    if isinstance(error, ClientError):
        status = error.response.get("ResponseMetadata", {}).get("HTTPStatusCode", 0)
        return status >= 500 or error.response["Error"]["Code"] in _THROTTLED
    return isinstance(error, Transient | ConnectionError | HTTPClientError)
