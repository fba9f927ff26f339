"""An agent that only echoes. What it was shown is named in what it says, so the forge shows how often that was."""

import re

_SURVEYED = {
    **{"branch": "main", "commit": "commit", "text": "", "has_interface": False, "found": {"app.py": "app.py"}},
    **{name: [] for name in ("languages", "frameworks", "build_systems", "notes", "alerts", "unread")},
}
FINDINGS = ["Retry the failed uploads", "Document every setting"]
PARTS = [
    {"id": "api", "repository": "acme/app", "title": "Serve it", "body": "First."},
    {"id": "web", "repository": "acme/app", "title": "Show it", "body": "Second.", "depends_on": ["api"]},
]


def outputs(site, worker, job):
    return [turn.output_schema and _answer(site, worker, job, turn) for turn in job.turns] or [_SURVEYED]


def edits(site, job):
    """In a context repository it writes down a new rule, or revises the one that it has written."""
    checkout = job.checkout
    if not checkout.repository.endswith("-context"):
        return {"code.py": f"line-{job.id}"}
    if rule := _new_rule(site, job):
        return {f"{rule}.md": rule}
    begun = (checkout.repository, checkout.ref.removeprefix("refs/heads/")) in site.heads
    return {"revised.md": job.id} if begun else {}


def _answer(site, worker, job, turn):
    wanted = turn.output_schema["properties"]
    if "findings" in wanted:
        return {"findings": [{"title": t, "reasoning": t, "confidence": 9, "paths": ["app.py"]} for t in FINDINGS]}
    if "ranking" in wanted:
        ids = wanted["ranking"]["items"]["properties"]["id"]["enum"]
        return {"ranking": [{"id": each, "confidence": 9, "reason": "It matters."} for each in ids]}
    if "taught_by" in wanted:
        return {"summary": "Done.", "title": _new_rule(site, job) or ""}
    if "comments" in wanted:
        return {"summary": "Done.", "comments": _review(turn)}
    replies = _replies(turn)
    plan = {"plan": f"plan-{worker}-{job.id}.", "note": " ".join(reply["text"] for reply in replies)}
    return {"summary": "Done.", "replies": replies, **plan, **({"parts": PARTS} if "parts" in wanted else {})}


def _replies(turn):
    """A reviewer is also shown what was said before, which asks for no answer."""
    remarks = re.findall(r'<comment id="(\d+)"[^>]*>\s*remark-(\d+)', turn.prompt.rpartition("The replies:")[2])
    return [{"id": comment, "text": f"answer-{number}"} for comment, number in remarks]


def _review(turn):
    """It objects to every line that it is shown, also if it has done so before."""
    lines = re.findall(r"(\d+) \+line-(\S+)", turn.prompt)
    return [{"path": "code.py", "line": n, "severity": "low", "text": f"finding-{name}-end"} for n, name in lines]


def _new_rule(site, job):
    """One that a reviewer stated, and that neither a page nor a proposal has."""
    said, _, proposed = job.turns[0].opening.partition("<proposal")
    pages = site.files.get((job.checkout.repository, "main"), {})
    rules = re.findall(r"rule-\d+-end", said)
    return next((rule for rule in rules if rule not in proposed and f"{rule}.md" not in pages), None)
