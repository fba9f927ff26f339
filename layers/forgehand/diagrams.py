"""Mermaid, which every forge draws."""

import re
from collections.abc import Iterable, Mapping

BOX, GATE, WAIT, END = "[{}]", "{{{{{}}}}}", "({})", "([{}])"


def flowchart(nodes: Mapping[str, tuple[str, str]], edges: Iterable[tuple[str, str, str]]) -> str:
    """Each node has a label and a shape; each edge a start, an end and a label."""
    ids = {name: f"n{number}" for number, name in enumerate(nodes, 1)}
    lines = [f"{ids[name]}{shape.format(_quoted(label))}" for name, (label, shape) in nodes.items()]
    lines += [f"{ids[a]} -->{f'|{_quoted(label)}|' if label else ''} {ids[b]}" for a, b, label in edges]
    return "\n  ".join(["flowchart TD", *lines])


def _quoted(label: str) -> str:
    return '"' + re.sub(r"[^\w ,./-]", lambda found: f"#{ord(found[0])};", " ".join(label.split())) + '"'
