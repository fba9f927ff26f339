"""What people do with the Architect: they have a pull request reviewed, or teach it a rule in their own review."""

import itertools

from forgehand.forges.values import Check
from tests.simulation.forge import MAINTAINER, STRANGER
from tests.simulation.referee import require
from tests.simulation.stories import REPOSITORY, Person, came_after

ARCHITECT = "architect"
_MENTION = f"@{ARCHITECT} please review"


class Author(Person):
    """Has opened a pull request, and closes and reopens it now and then."""

    def __init__(self, world):
        super().__init__(world)
        number = len(self.site.threads) + 1
        self._numbers, self._branch, self.lines = itertools.count(number * 1000), f"change-{number}", []
        self.push()
        self.pull = self.site.open(REPOSITORY, MAINTAINER, "Greet", kind="pull", branch=self._branch)

    @property
    def run(self):
        return self.world.run(self.pull, self.workflow)

    def whims(self):
        return [*super().whims(), self.cancel, self.close, self.reopen, self.reopen, self.merge]

    def push(self):
        self.lines.append(next(self._numbers))
        self.site.push(REPOSITORY, self._branch, MAINTAINER, {"code.py": "\n".join(f"line-{n}" for n in self.lines)})

    def remark(self, pull, path=None, line=None):
        self.site.comment(pull, MAINTAINER, f"remark-{next(self._numbers)}", path, line)

    def close(self):
        if self.pull.state == "open":
            self.site.set_state(self.pull, MAINTAINER, "closed")

    def reopen(self):
        """As people do to have CI run again."""
        if self.pull.state != "merged":
            self.close()
            self.site.set_state(self.pull, MAINTAINER, "open")

    def merge(self):
        if self.pull.state == "open":
            self.site.merge(self.pull)

    def said_by_architect(self):
        return [comment for comment in self.pull.comments if comment.author.id == ARCHITECT]


class Contributor(Author):
    """Asks for reviews, pushes, and replies to what was found."""

    workflow = "architect-review"

    def __init__(self, world):
        super().__init__(world)
        self._requests = []
        """Each with the lines that there were then."""
        self._asked_after = None
        """The attempt that had ended when the last request was made."""

    @property
    def reviews(self):
        return [comment for comment in self.said_by_architect() if "\nReviewed " in comment.text]

    def whims(self):
        asking = [self.ask, self.ask, self.mention, self.label, self.push_and_ask, self.push_and_ask]
        return [*super().whims(), *asking, *[self.reply] * 5, self.push, self.intrude]

    def next_move(self):
        run, closed = self.run, max((e.order for e in self.pull.events if e.kind == "pull.closed"), default="")
        if self.pull.state != "open":
            return None if run and run.open else self.finish if self.pull.state == "merged" else self.reopen
        asked = any(event.order > closed for event, _ in self._requests)
        if not run or not run.open:
            self._check_ending()
            # A cancel or a failure may use up a request. The closing that came before it does not.
            owed = asked and (not run or run.status == "done" or self._asked_after == run.attempt)
            return None if owed else self.ask
        if closed > run.trigger.order or run.status != "waiting" or run.held or self.unanswered():
            return None
        return self.merge if any(comment.text.startswith("remark-") for comment in self.pull.comments) else self.reply

    def unanswered(self):
        said = self.said_by_architect()
        found, last = " ".join(comment.text for comment in said), said[-1].order if said else ""
        requests = [(event, lines) for event, lines in self._requests if event.order >= self.run.trigger.order]
        unmet = [e.key for e, lines in requests if e.order > last or any(f"finding-{n}-" not in found for n in lines)]
        return unmet + self._unanswered(self.pull.comments)

    def finish(self):
        super().finish()
        require(len(self.reviews) <= len(self._requests), "there are more reviews than were asked for")

    def ask(self):
        self._request(lambda: self.site.request_review(self.pull, MAINTAINER, ARCHITECT))

    def mention(self):
        self._request(lambda: self.site.comment(self.pull, MAINTAINER, _MENTION))

    def label(self):
        if ARCHITECT not in self.pull.labels:
            self._request(lambda: self.site.label(self.pull, MAINTAINER, ARCHITECT))

    def push_and_ask(self):
        self.push()
        self.world.rng.choice([self.ask, self.mention])()

    def reply(self):
        if found := [comment for comment in self.said_by_architect() if comment.path]:
            to = self.world.rng.choice(found)
            self.remark(self.pull, to.path, to.line)

    def intrude(self):
        self.site.comment(self.pull, STRANGER, f"{_MENTION}: intrusion", "code.py", 1)

    def _request(self, ask):
        if self.pull.state == "open":
            ask()
            self._asked_after = run.attempt if (run := self.run) and not run.open else None
            self._requests.append((self.pull.events[-1], list(self.lines)))


class Teacher(Author):
    """States a rule in a review, and has the lesson revised before merging it or turning it down."""

    workflow = "architect-learn"

    def __init__(self, world):
        super().__init__(world)
        self._rule = f"rule-{next(self._numbers)}-end"
        self.site.comment(self.pull, MAINTAINER, self._rule, "code.py", 1)
        self._waited_for = set()

    @property
    def lesson(self):
        return next((thread for thread in self.site.threads.values() if thread.title == self._rule), None)

    def whims(self):
        on_lesson = [self.review, self.review, self.review, self.fail_ci, self.decide, self.intrude]
        return [*super().whims(), *on_lesson, self.chat_on, self.chat_on]

    def next_move(self):
        run, lesson = self.run, self.lesson
        if self.pull.state == "open":
            return self.world.rng.choice([self.merge, self.merge, self.close])
        if run and not run.open:
            return self.wait_for_another_attempt if self._late_closings() - self._waited_for else self.finish
        if not run or not lesson or lesson.state != "open" or run.status != "waiting" or run.held:
            return None
        if self.unanswered() or self.site.head(lesson) in self.site.checks:
            return None
        return self.decide if lesson.comments else self.review

    def unanswered(self):
        return self._unanswered(self.lesson.comments)

    def finish(self):
        super().finish()
        if (self.run.status, self.run.attempt) == ("done", 1):
            told = {"merged": "The lesson was merged.", "closed": "The lesson was turned down."}
            state = self.lesson and self.lesson.state
            require(self.run.stage == told.get(state), f"the lesson is {state}, and its run says {self.run.stage!r}")
        chatter = [comment for comment in self.said_by_architect() if "I had to stop" not in comment.text]
        require(not chatter, "a lesson's run spoke on the pull request that taught it")

    def review(self):
        if self.lesson:
            self.remark(self.lesson)

    def wait_for_another_attempt(self):
        """There is one if more was said by the time that the router looks."""
        self._waited_for |= self._late_closings()
        self.world.scheduler.sleep(900)

    def chat_on(self):
        self.remark(self.pull)

    def intrude(self):
        self.site.comment(self.lesson or self.pull, STRANGER, "intrusion")

    def fail_ci(self):
        if self.lesson and len(self.site.checks) < 3:
            self.site.report(self.lesson, Check(name="links", state="failed"))

    def decide(self):
        if self.lesson and self.lesson.state == "open":
            if self.world.rng.random() < 0.5:
                self.site.merge(self.lesson)
            else:
                self.site.set_state(self.lesson, MAINTAINER, "closed")

    def _late_closings(self):
        closings = (event for event in self.pull.events if event.kind in ("pull.closed", "pull.merged"))
        return {event.key for event in closings if came_after(event, self.run)}
