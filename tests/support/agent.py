"""What the scripted model answers about one repository."""

import re
import threading

from forgehand_cli.demo.model import Reply, answer, say, use

PLAN = "Write a plan"
REVISE = "Revise your plan"
IMPLEMENT = "Implement this plan"
RESPOND = "There are new comments"
FIX_CI = "CI fails on"
RESOLVE = "The base branch has moved"


def bash(command):
    return use("Bash", command=command)


class Pause:
    """A step at which the model takes its time, until the test lets it give `then`."""

    def __init__(self, then):
        self.reached, self._released, self._then = threading.Event(), threading.Event(), then

    def __call__(self, request):
        self.reached.set()
        self._released.wait(120)
        return self._then

    def wait(self):
        assert self.reached.wait(60), "the agent never got this far"

    def release(self):
        self._released.set()


class Agent:
    def __init__(self):
        self.requests = []
        self._rules = []
        self.on(PLAN, answer(plan="Greet the world.", open_questions=["Which world?"]))
        self.on(REVISE, answer(plan="Greet the whole world.", note="Widened."))
        self.on(
            IMPLEMENT,
            bash("echo hello > greeting.txt && git add . && git commit -m Greet"),
            answer(summary="I greeted."),
        )
        self.on(RESPOND, answer(summary="Noted."))

    def on(self, words, *steps):
        """The answers to a prompt with these words: each a Reply or a function of the request. The last rule wins."""
        self._rules.insert(0, (words, steps))

    def turns(self, words=""):
        """The first request of each turn whose prompt has these words."""
        return [request for request in self.requests if request.calls == 0 and words in request.prompt]

    def was_told(self, words):
        return any(words in request.text for request in self.requests)

    def __call__(self, request):
        self.requests.append(request)
        steps = next((steps for words, steps in self._rules if words in request.prompt), ())
        step = steps[request.calls] if request.calls < len(steps) else say("Done.")
        return step if isinstance(step, Reply) else step(request)


class Agents(dict):
    """By repository, which every role names in the system prompt."""

    def __call__(self, request):
        system = str(request.body["system"])
        named = (agent for name, agent in list(self.items()) if re.search(rf"{re.escape(name)}(?![\w-])", system))
        return next(named, lambda _: Reply(status=400))(request)
