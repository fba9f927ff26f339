"""What people do in a schedule: they see a run through, and on the way interfere at the worst moments."""

import itertools
import time

from forgehand.forges.times import iso
from forgehand.forges.values import Check
from forgehand.runs import steering, takeover
from tests.simulation.agent import FINDINGS, PARTS
from tests.simulation.forge import MAINTAINER, STRANGER
from tests.simulation.referee import LABEL, require
from tests.simulation.scheduler import Promise

REPOSITORY = "acme/app"


def side_by_side(world, stories):
    endings = [Promise(world.scheduler) for _ in stories]
    for story, ending in zip(stories, endings, strict=True):
        world.scheduler.spawn(lambda story=story, ending=ending: ending.keep(story()))
    for ending in endings:
        ending.wait()


def came_after(event, ended_run):
    return event.order > ended_run.trigger.order and event.at >= int(ended_run.ended_at)


class Person:
    """Never repeats a request that the run owes an answer to, so whatever is lost leaves the story waiting."""

    def __init__(self, world):
        self.world, self.site = world, world.site

    def see_through(self, whims=None):
        rng = self.world.rng
        left = rng.randint(1, 8) if whims is None else whims
        while (move := self.world.until(self.next_move)) != self.finish:
            move()
            while left and rng.random() < 0.55:
                left -= 1
                self.world.moment()
                rng.choice(self.whims())()
        self.finish()

    def go_to(self, step):
        """Does what the run asks for until it rests at the step."""
        while (move := self.world.until(self.next_move)) and not (self.run and self.run.step == step):
            move()
        self.world.scheduler.sleep(5)

    def whims(self):
        mishaps = [self.kill_worker, self.lose_execution, self.world.sweep, self.hang_worker]
        return [self.take_over, self.take_over, *mishaps, *([self.change_hours] if self.world.weather.spares else [])]

    def finish(self):
        self._check_ending()

    def take_over(self):
        rng = self.world.rng
        self.operate("take over", takeover.take)
        for _ in range(rng.randint(0, 3)):
            self.world.moment()
            rng.choice([self._chat, self._renew, *(whim for whim in self.whims()[::3] if whim != self.take_over)])()
        if rng.random() < 0.8:
            self.world.moment()
            self.operate("release", takeover.release)

    def kill_worker(self):
        for task in self._any_task():
            self.world.functions.note(f"KILLED {task.worker}")
            task.stopped = "it was killed"
            self.world.functions.abandoned_at = time.time()

    def hang_worker(self):
        """One at most, since each may hold its run up for ten minutes."""
        if not self.world.ecs.has_hung:
            for task in self._any_task():
                self.world.functions.note(f"HUNG {task.worker}")
                task.frozen_for, self.world.ecs.has_hung = 10**7, True

    def change_hours(self):
        self.world.want_spares(self.world.rng.random() < 0.5)
        self.world.sweep()

    def lose_execution(self):
        for execution in self.world.machines.running()[:1]:
            self.world.functions.note("LOST an execution")
            self.world.machines.abort(execution)

    def operate(self, name, operation, *arguments):
        instance = self.world.instance
        if run := self.run:
            self.world.operate(name, lambda: operation(instance, instance.runs.get(run.id), "operator", *arguments))

    def cancel(self):
        self.operate("cancel", steering.cancel)

    def _any_task(self):
        running = self.world.ecs.running()
        return self.world.rng.sample(running, min(len(running), 1))

    def _unanswered(self, comments):
        said = " ".join(comment.text for thread in self.site.threads.values() for comment in thread.comments)
        owed = (c.text for c in comments if c.order > self.run.trigger.order and c.text.startswith("remark-"))
        return [text for text in owed if text.replace("remark", "answer") not in said]

    def _chat(self):
        self.operate("say", takeover.say, "How is it going?")

    def _renew(self):
        self.operate("renew", takeover.take, True)

    def _check_ending(self):
        if (run := self.run) and run.status == "failed":
            excused = run.id in self.world.machines.gave_up or "workers in a row" in run.stage
            require(excused, f"a run failed: {run.stage}")

    def _issues_by(self, actor):
        return [t for t in self.site.threads.values() if (t.subject.kind, t.author) == ("issue", actor)]


class Assigner(Person):
    """Assigns an issue to an actor, comments and approves, and takes it all back now and then."""

    def __init__(self, world, repository=REPOSITORY):
        super().__init__(world)
        self.issue = self.site.open(repository, MAINTAINER, "Greet")
        self._remarks = itertools.count(self.issue.subject.number * 1000)

    @property
    def run(self):
        return self.world.run(self.issue, self.workflow)

    def whims(self):
        endings = [self.unassign, self.restart, self.close, self.cancel]
        steering = [self.remark] * 6 + [self.approve] * 3 + [self.intrude, self.approve_on_dashboard]
        return super().whims() + endings + steering

    def next_move(self):
        """None while it is the run's turn."""
        run, taken_back = self.run, self._last("issue.unassigned", "issue.closed")
        if self.is_achieved():
            return None if run.open else self.finish
        asked = self._last("issue.assigned")
        if not asked or self.issue.state != "open" or (taken_back and taken_back.order > asked.order):
            return None if run and run.open else self.restart
        if not run or not run.open:
            self._check_ending()
            owed = not run or came_after(asked, run)
            return None if owed else self.restart
        if self._is_outdated(run) or run.status != "waiting" or run.held or self.unanswered():
            return None
        if run.gate:
            return None if LABEL in self.issue.labels else self.approve
        return self.later_move()

    def unanswered(self):
        return self._unanswered(comment for thread in self._heard() for comment in thread.comments)

    def remark(self, thread=None):
        self.site.comment(thread or self.issue, MAINTAINER, f"remark-{next(self._remarks)}")

    def intrude(self):
        self.site.comment(self.issue, STRANGER, "intrusion")

    def approve(self):
        self.site.label(self.issue, MAINTAINER, LABEL)

    def approve_on_dashboard(self):
        if (run := self.run) and run.gate:
            shown = [comment.text for comment in self.issue.comments if comment.order == run.gate.after]
            self.world.approved_on_dashboard.append((run.id, *shown))
            self.operate("approve", steering.approve, None, steering.gate_id(run))

    def unassign(self):
        self.site.unassign(self.issue, MAINTAINER, self.actor)

    def close(self):
        self.site.set_state(self.issue, MAINTAINER, "closed")

    def restart(self):
        if not self.is_achieved():
            self.site.set_state(self.issue, MAINTAINER, "open")
            self.unassign()
            self.site.assign(self.issue, MAINTAINER, self.actor)

    def _heard(self):
        return [self.issue]

    def _is_outdated(self, run):
        taken_back = self._last("issue.unassigned", "issue.closed")
        return not run.open or (taken_back and taken_back.order > run.trigger.order)

    def _last(self, *kinds):
        return next((event for event in reversed(self.issue.events) if event.kind in kinds), None)


class Developer(Assigner):
    """Has Smithy take an issue to its merge."""

    actor, workflow = "smithy", "smithy-development"

    @property
    def pulls(self):
        closing = f"Closes #{self.issue.subject.number}\n"
        return [thread for thread in self.site.threads.values() if thread.body.startswith(closing)]

    @property
    def pull(self):
        return next(iter(self.pulls), None)

    def whims(self):
        reviews = [self.review, self.review, self.ask_architect]
        return [*super().whims(), *reviews, self.fail_ci, self.fail_ci, self.ready, self.merge]

    def is_achieved(self):
        return self.pull and self.pull.state == "merged"

    def later_move(self):
        if not self.pull or self.site.head(self.pull) in self.site.checks:
            return None
        if self.pull.draft:
            return self.ready
        plan = f".smithy/plans/{self.pull.branch.partition('/')[2]}.md"
        return None if plan in self.site.files[self.issue.subject.repository, self.pull.branch] else self.merge

    def finish(self):
        super().finish()
        require(len(self.pulls) == 1, "an issue has two pull requests")

    def review(self):
        self.remark(self.pull)

    def ask_architect(self):
        if self.pull and self.pull.state == "open":
            self.site.request_review(self.pull, MAINTAINER, "architect")

    def fail_ci(self):
        if self.pull and len(self.site.checks) < 3:
            self.site.report(self.pull, Check(name="tests", state="failed"))

    def ready(self):
        if self.pull and self.pull.draft:
            self.site.ready(self.pull)

    def merge(self):
        if self.pull and not self.pull.draft and self.run.pull and not self._is_outdated(self.run):
            self.site.merge(self.pull, closes=self.issue)

    def _heard(self):
        return [self.issue, *(self.pulls if self.run.pull else [])]


class Planner(Assigner):
    """Has the coordinator split a story, and closes each part once Smithy has planned it."""

    actor, workflow = "coordinator", "feature-coordinator"

    @property
    def parts(self):
        return self._issues_by(self.actor)

    def is_achieved(self):
        return len(self.parts) >= len(PARTS) and all(part.state == "closed" for part in self.parts)

    def later_move(self):
        for part in self.parts:
            if part.state == "open" and (child := self.world.run(part)) and (child.gate or not child.open):
                return lambda part=part: self.site.set_state(part, MAINTAINER, "closed")
        return None

    def finish(self):
        super().finish()
        require([part.title for part in self.parts] == [part["title"] for part in PARTS], "a part has two issues")
        first, second = ({event.kind: event.order for event in part.events} for part in self.parts)
        require(
            first["issue.closed"] < second["issue.assigned"], "a part was handed out before its dependency was done"
        )
        on_forge = [event.order for event in self.issue.events if event.kind == "issue.labeled"]
        require(self.world.approved_on_dashboard or min(on_forge) < first["issue.opened"], "a split was not approved")


class Owner(Person):
    """Has a project analysed on a schedule, whose rule may fire twice."""

    def __init__(self, world):
        super().__init__(world)
        self._rule, self._fired = {"project": "app", "scheduled": iso(time.time())}, False

    @property
    def run(self):
        return next((run for run in self.world.instance.runs.newest() if run.workflow == "autonomous"), None)

    def whims(self):
        return [self.fire, *super().whims()]

    def next_move(self):
        if not self._fired or (not self.run and not self.world.functions.retries_due):
            return self.fire
        return self.finish if self.run and not self.run.open else None

    def fire(self):
        self._fired = True
        self.world.route(self._rule)
        self.world.scheduler.sleep(self.world.rng.uniform(0, 20))

    def finish(self):
        super().finish()
        tickets = sorted(ticket.title for ticket in self._issues_by("smithy"))
        require(tickets == sorted(FINDINGS) or self.run.status == "failed", f"the tickets are {tickets}")
