"""Takes the forge and the model away from runs that need them."""

import time

from forgehand_cli.demo.model import Reply, answer
from tests.support.agent import IMPLEMENT, Pause, bash

GREET = bash("echo hello > greeting.txt")


def sit_out_an_outage(stack, seconds, hurried=False):
    """One run is about to push, one to open its pull request, and one to call the model. Gives the time to recover."""
    config = "limits: {quota_wait_seconds: 1}" if hurried else ""
    repositories = pushing, _, thinking = [stack.repository(f"outage/{n}", config) for n in ("push", "open", "think")]
    before_push, before_thought, model_is_back = Pause(answer(summary="I greeted.")), Pause(Reply(status=503)), []

    def think(request):
        return GREET if model_is_back else before_thought(request)

    pushing.agent.on(IMPLEMENT, GREET, before_push)
    thinking.agent.on(IMPLEMENT, think, answer(summary="I greeted."))
    issues = [repository.issue() for repository in repositories]
    runs = [issue.reaches("approval") for issue in issues]
    for issue, pause in ((issues[0], before_push), (issues[2], before_thought)):
        issue.label("Plan Approved")
        pause.wait()

    with stack.forge_line.cut():
        before_push.release()
        before_thought.release()
        stack.api.post(f"/runs/{runs[1]['id']}/approve").raise_for_status()
        time.sleep(seconds)
        assert [issue.run()["step"] for issue in issues] == ["implement", "open_pull", "implement"]
    model_is_back.append(time.monotonic())

    def has_recovered(issue):
        if hurried and (issue.run()["step"], issue.run()["status"]) == ("implement", "waiting"):
            stack.sweep()
            time.sleep(1)
        return issue.run()["step"] == "watch"

    for repository, issue in zip(repositories, issues, strict=True):
        repository.until(lambda issue=issue: has_recovered(issue), seconds=45 + 3 * seconds)
        assert repository.read("greeting.txt", issue.pull().branch) == "hello\n"
        assert len(repository.pulls()) == 1
    return time.monotonic() - model_is_back[0]
