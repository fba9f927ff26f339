"""Benchmarks use the tests' fixtures. Each reports figures beside a baseline from the same run, and fails on none."""

import pytest

_figures = []


@pytest.fixture
def figure():
    def report(name, value, unit="s", baseline=None, target=""):
        ratio = f"{value / baseline:.2f}" if baseline else ""
        _figures.append((name, f"{value:.3g} {unit}", f"{baseline:.3g} {unit}" if baseline else "", ratio, target))

    return report


def pytest_terminal_summary(terminalreporter):
    for row in [("Figure", "Measured", "Baseline", "Ratio", "Target"), ("---",) * 5, *_figures]:
        terminalreporter.write_line(f"| {' | '.join(row)} |")
