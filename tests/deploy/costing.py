"""Prices what the emulator was seen to do. US dollars in us-east-1, with no free tier."""

import json
import math
from collections import Counter
from contextlib import contextmanager

PRICES = {
    "Lambda requests": 0.20e-6,
    "Lambda GB-seconds": 0.0000133334,
    "API requests": 1e-6,
    "State transitions": 0.025e-3,
    "DynamoDB writes": 0.625e-6,
    "DynamoDB reads": 0.125e-6,
    "S3 writes": 5e-6,
    "S3 reads": 0.4e-6,
    "Events": 1e-6,
    "Secret reads": 5e-6,
    "Log MB": 0.53e-3,
    "Secrets": 0.40,
    "Alarms": 0.10,
    "Metrics": 0.30,
    "Stored GB": 0.10,
}
MINUTES_A_MONTH = 730 * 60
_PLAIN = {"s3:PUT": "S3 writes", "s3:GET": "S3 reads", "events:PutEvents": "Events"}
_PLAIN |= {"secretsmanager:GetSecretValue": "Secret reads", "dynamodb:GetItem": "DynamoDB reads"}
# Lambda's own lines about each call, and the gateway's.
_LOG_BYTES = 600


class Usage(Counter):
    def times(self, factor):
        return Usage({what: amount * factor for what, amount in self.items()})

    @property
    def usd(self):
        return sum(PRICES[what] * amount for what, amount in self.items())


def standing(template):
    """A month of what is billed for being there. A gigabyte stands for the image, the assets and the data."""
    alarms = template.of("CloudWatch::Alarm").values()
    metrics = [alarm for alarm in alarms if not alarm["Namespace"].startswith("AWS/")]
    secrets = template.of("SecretsManager::Secret")
    return Usage({"Secrets": len(secrets), "Alarms": len(alarms), "Metrics": len(metrics), "Stored GB": 1})


@contextmanager
def counting(log, template):
    """Gives the usage of all that ends within the block."""
    start, usage = log.stat().st_size, Usage()
    yield usage
    for line in log.read_bytes()[start:].split(b"\n")[:-1]:
        seen = json.loads(line)
        usage.update(_invocation(seen, template) if "function" in seen else _call(seen))


def _invocation(seen, template):
    return {
        "Lambda requests": 1,
        "Lambda GB-seconds": seen["seconds"] * template.function(seen["function"])["MemorySize"] / 1024,
        "API requests": seen["function"] in ("webhook", "broker", "api"),
        "Log MB": (seen["log"] + _LOG_BYTES) / 1e6,
    }


def _call(seen):
    """A write is sized by its request, and a query is taken to read 8 KB."""
    kilobytes = math.ceil(seen["bytes"] / 1024)
    match seen["call"]:
        case "dynamodb:PutItem" | "dynamodb:DeleteItem":
            return {"DynamoDB writes": kilobytes * (1 + seen["indexes"])}
        case "dynamodb:TransactWriteItems":
            return {"DynamoDB writes": 2 * (kilobytes + 1)}
        case "dynamodb:Query":
            return {"DynamoDB reads": 2}
    return {_PLAIN[seen["call"]]: 1} if seen["call"] in _PLAIN else {}


def table(columns):
    rows = [["", "Each, $", *columns], ["---", *["---:"] * (len(columns) + 1)]]
    for what, price in PRICES.items():
        amounts = (usage[what] for usage in columns.values())
        shown = (f"{amount:,.0f}" if amount >= 10 else f"{amount:.2g}" if amount else "" for amount in amounts)
        rows.append([what, f"{price:.9f}".rstrip("0"), *shown])
    rows.append(["**Total**", "", *(f"**${usage.usd:.{2 if usage.usd > 0.5 else 4}f}**" for usage in columns.values())])
    return "\n".join(f"| {' | '.join(row)} |" for row in rows)
