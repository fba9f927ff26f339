"""Timestamps as forges write them."""

from datetime import UTC, datetime


def seconds(timestamp: str) -> float:
    return datetime.fromisoformat(timestamp.replace(" UTC", "Z")).timestamp()


def iso(at: float) -> str:
    return datetime.fromtimestamp(at, UTC).strftime("%Y-%m-%dT%H:%M:%SZ")
