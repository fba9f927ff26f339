"""Security findings from the SARIF files that fit the option `patterns`."""

import json
from collections.abc import Iterator
from fnmatch import fnmatchcase
from typing import Any

from forgehand.jobs import Job
from forgehand_worker.mapping.languages import is_foreign, is_test
from forgehand_worker.surveys import tree_of
from forgehand_worker.worker import Worker

_MOST_FILES = 10
_LARGEST = 20_000_000
_MOST_ALERTS = 200


async def survey(worker: Worker, job: Job) -> dict[str, Any]:
    tree, patterns = tree_of(worker, job), [pattern.lower() for pattern in job.options["patterns"]]
    fitting = (file for file in await tree.files() if any(fnmatchcase(file.path.lower(), p) for p in patterns))
    alerts: list[dict[str, str]] = []
    unread = []
    for file in [file for file in fitting if not is_foreign(file) and not is_test(file)][:_MOST_FILES]:
        try:
            alerts += alerts_in((await tree.read([file], _LARGEST))[0])
        except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
            unread.append(f"{file.path} was left out: it is not SARIF 2.1, or is over {_LARGEST // 10**6} MB.")
    alerts.sort(key=lambda alert: alert["severity"] != "error")
    return {"alerts": alerts[:_MOST_ALERTS], "unread": unread}


def alerts_in(sarif: str) -> Iterator[dict[str, str]]:
    for run in json.loads(sarif)["runs"]:
        rules = {rule["id"]: rule for rule in run.get("tool", {}).get("driver", {}).get("rules") or []}
        for result in run.get("results") or []:
            if result.get("kind", "fail") != "fail" or result.get("baselineState") == "absent":
                continue
            rule = result.get("ruleId", "")
            usual = rules.get(rule, {}).get("defaultConfiguration", {}).get("level", "warning")
            place = (result.get("locations") or [{}])[0].get("physicalLocation", {})
            yield {
                "title": f"{rule}: {result['message'].get('text', '')}".strip(": ")[:300],
                "severity": str(result.get("level", usual))[:20],
                "state": "suppressed" if result.get("suppressions") else "open",
                "path": str(place.get("artifactLocation", {}).get("uri", ""))[:300],
            }
