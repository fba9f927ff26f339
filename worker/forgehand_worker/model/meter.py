"""Counts what the model's answers cost, from the usage that they report."""

from typing import Any

# US dollars for a million tokens in and out, by a part of the model's name. An unknown model counts as the dearest.
_PRICES = {
    "haiku": (1.0, 5.0),
    "sonnet": (3.0, 15.0),
    "opus-4-1": (15.0, 75.0),
    "opus-4-2025": (15.0, 75.0),
    "opus": (5.0, 25.0),
}
_DEAREST = (15.0, 75.0)


class Meter:
    def __init__(self) -> None:
        self.prices: dict[str, tuple[float, float]] = {}
        self.total_usd = 0.0
        self.limit_usd = 0.0

    def cost(self, model: str, usage: dict[str, Any]) -> float:
        known = (*self.prices.items(), *_PRICES.items())
        per_input, per_output = next((price for part, price in known if part in model), _DEAREST)
        for_an_hour = (usage.get("cache_creation") or {}).get("ephemeral_1h_input_tokens", 0)
        inputs = (
            usage.get("input_tokens", 0)
            + 1.25 * usage.get("cache_creation_input_tokens", 0)
            + 0.75 * for_an_hour
            + 0.1 * usage.get("cache_read_input_tokens", 0)
        )
        return float(inputs * per_input + usage.get("output_tokens", 0) * per_output) / 1e6


class Tab:
    """One answer. Its usage is cumulative, and is charged as it comes, so an answer that breaks off counts too."""

    def __init__(self, meter: Meter, model: str) -> None:
        self._meter = meter
        self._model = model
        self._usage: dict[str, Any] = {}

    def note(self, event: dict[str, Any]) -> None:
        if usage := event.get("usage") or event.get("message", {}).get("usage"):
            before = self._meter.cost(self._model, self._usage)
            self._usage |= {name: value for name, value in usage.items() if value is not None}
            self._meter.total_usd += self._meter.cost(self._model, self._usage) - before
