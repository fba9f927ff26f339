"""Times plan, feedback and build, through Forgehand and through the bare script."""

import subprocess
import sys
import tempfile
import time
from itertools import pairwise
from pathlib import Path
from statistics import median

from forgehand_cli import children
from forgehand_cli.demo.stage import SCRIPTED_KEY
from tests.support.agent import REVISE


def source_files(count):
    return {
        f"src/part{n // 50}/file{n}.py": f"def function_{n}(value):\n    return value + {n}\n" * 20
        for n in range(count)
    }


def medians(samples):
    return {name: median(sample[name] for sample in samples) for name in samples[0]}


def moment(issue, name, times=1):
    """When the timeline got this entry. It is asked seldom, since asking takes processor time from what is timed."""

    def look():
        time.sleep(0.7)
        return issue.run() and [entry["at"] for entry in issue.timeline() if entry["name"] == name][times - 1 :]

    return issue.repository.until(look, 120)[0]


def profile(entries, began, seconds):
    """How long each step took within one part."""
    steps = [(e["data"]["step"], e["at"] - began) for e in entries if e["name"] == "step.entered"]
    marks = [("before the first step", 0), *((step, at) for step, at in steps if 0 < at < seconds), ("", seconds)]
    return {step: until - at for (step, at), (_, until) in pairwise(marks)}


def through_forgehand(repository):
    """The seconds of each part, and under (part, step) those of its steps."""
    issue, times, starts = repository.issue(assignee=None), {}, {}
    began = starts["plan"] = time.time()
    issue.assign("smithy")
    times["plan"] = moment(issue, "gate.opened") - began
    times["acknowledgement"] = moment(issue, "step.entered", 2) - began
    began = starts["feedback"] = time.time()
    issue.comment("Once more, please.")
    times["feedback"] = moment(issue, "gate.opened", 2) - began
    times["request"] = repository.agent.turns(REVISE)[-1].at - began
    began = starts["build"] = time.time()
    issue.call("POST", "/labels", {"labels": ["Plan Approved"]})
    times["build"] = moment(issue, "job.finished", 3) - began
    issue.reaches("watch")
    for part, began in starts.items():
        times |= {(part, step): seconds for step, seconds in profile(issue.timeline(), began, times[part]).items()}
    issue.close()
    repository.until(lambda: not repository.workers())
    return times


def through_the_bare_script(repository, model_url):
    gitea, issue = repository.stage.gitea, repository.issue(assignee=None)
    who = {f"GIT_{role}_{part}": "bare" for role in ("AUTHOR", "COMMITTER") for part in ("NAME", "EMAIL")}
    quiet = (
        "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC",
        "CLAUDE_CODE_DISABLE_GIT_INSTRUCTIONS",
        "DISABLE_TELEMETRY",
        "CLAUDE_AGENT_SDK_SKIP_VERSION_CHECK",
        "IS_SANDBOX",
    )
    model = {"ANTHROPIC_BASE_URL": model_url, "ANTHROPIC_API_KEY": SCRIPTED_KEY["MODEL_KEY"]}
    command = [
        sys.executable,
        Path(__file__).with_name("bare.py"),
        gitea.url,
        repository.name,
        gitea.token("smithy"),
        str(issue.number),
    ]
    repository.set_webhook(active=False)
    with tempfile.TemporaryDirectory() as home:
        variables = children.environment(HOME=home, **who, **model, **dict.fromkeys(quiet, "1"))
        began = time.time()
        planned, revised, built = map(float, subprocess.check_output(command, cwd=home, env=variables).split())
    time.sleep(1)
    repository.set_webhook(active=True)
    request = repository.agent.turns(REVISE)[-1].at - planned
    return {"plan": planned - began, "feedback": revised - planned, "request": request, "build": built - revised}
