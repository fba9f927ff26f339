"""Smithy's whole workflow on a fake forge, one stretch at a time, for the tests and the benchmark of calls."""

import time

from forgehand_cli.demo.model import answer
from tests.forges.site import STRANGER
from tests.support.agent import FIX_CI, IMPLEMENT, RESPOND, REVISE, bash
from tests.support.repository import Repository, Thread

SMITHY, ARCHITECT = "smithy-development", "architect-review"
FILES = {"README.md": "# App\n"}


def connectors(sites):
    """The settings and the secrets of one instance that serves all these sites."""
    variables = {name: value for site in sites for name, value in site.variables.items()}
    return {"connectors": {site.name: site.settings for site in sites}}, variables


class Flow:
    def __init__(self, stage, agents, site):
        self.site, self.person = site, site.new_repository(FILES, default_branch="dev")
        self.name = self.person.repository
        site.send_webhooks(self.name, f"{stage.stack.url}/webhooks/{site.name}")
        self.repository = Repository(stage, self.name, None)
        self.agent = agents[self.name] = self.repository.agent
        # The coordinator has no part in this, so its calls are not taken for Smithy's.
        self.onlooker = site.forge("coordinator")
        self.issue = self.person.open_issue("Greet", "Say hello.")
        self.thread = Thread(self.repository, self.issue.number)

    def reaches(self, step, status="waiting"):
        return self.thread.reaches(step, status, SMITHY)

    def said(self, subject, words, actor="smithy"):
        comments = self.onlooker.comments(subject)
        return [each for each in comments if each.author.username == self.site.username(actor) and words in each.text]

    def hears(self, subject, words, actor="smithy"):
        return self.repository.until(lambda: self.said(subject, words, actor) or time.sleep(0.3))[0]

    @property
    def head(self):
        return self.onlooker.branch_head(self.name, self.pull.branch)

    def plan(self):
        """An App is called by its label, and an account by assignment."""
        self.site.person(self.name, STRANGER).comment(self.issue, "A stranger's advice.")
        if self.site.connector.actors["smithy"].app:
            self.person.label(self.issue, "smithy")
        else:
            self.person.assign(self.issue, self.site.username("smithy"))
        self.reaches("approval")
        assert self.said(self.issue, "Greet the world.") and self.agent.was_told("Say hello.")

    def revise(self):
        self.person.comment(self.issue, "Greet everyone.")
        self.hears(self.issue, "Greet the whole world.")
        self.reaches("approval")
        assert "Greet everyone." in self.agent.turns(REVISE)[0].prompt

    def implement(self):
        # Within the plan's own second, GitHub cannot show that the label came after it.
        time.sleep(1)
        self.person.label(self.issue, "Plan Approved")
        self.reaches("watch")
        [self.pull] = self.onlooker.pulls(self.name, open_only=True)
        assert (self.pull.draft, self.pull.base, self.pull.title) == (True, "dev", "Greet")
        assert self.pull.body.startswith(f"Closes #{self.issue.number}") and "I greeted." in self.pull.body
        assert self.onlooker.read_file(self.name, self.pull.branch, "greeting.txt") == b"hello\n"
        assert len(self.agent.turns(IMPLEMENT)) == 1 and not self.agent.was_told("stranger's")

    def fix_ci(self):
        self.agent.on(FIX_CI, bash("echo fixed > fix.txt"), answer(summary="Fixed it."))
        self.site.run_job(self.name, self.head, "tests", False, "AssertionError: expected a fix")
        self.hears(self.pull.subject, "Fixed it.")
        self.reaches("watch")
        self.site.run_job(self.name, self.head, "tests", True, "All passed.")
        [turn] = self.agent.turns(FIX_CI)
        assert "AssertionError: expected a fix" in turn.prompt

    def answer_review(self):
        self.agent.on(RESPOND, bash("echo Hello > greeting.txt"), answer(summary="Capitalised, @everyone."))
        self.person.review(self.pull.subject, "", [("greeting.txt", 1, "A capital, please.")])
        reply = self.hears(self.pull.subject, "Capitalised")
        self.reaches("watch")
        [asked] = [each for each in self.onlooker.comments(self.pull.subject) if each.text == "A capital, please."]
        assert reply.thread == asked.thread is not None and "@everyone" not in reply.text
        assert self.onlooker.read_file(self.name, self.pull.branch, "greeting.txt") == b"Hello\n"

    def architect_reviews(self):
        """Called by a mention. One of its two remarks is outside the diff."""
        remark = {"path": "greeting.txt", "severity": "high"}
        remarks = [remark | {"line": 1, "text": "Name someone."}, remark | {"line": 99, "text": "Far away."}]
        self.agent.on("Review these changes", answer(summary="Nearly there.", comments=remarks))
        self.agent.on("There are replies to your review", answer(summary="Agreed."))
        self.agent.on(RESPOND, answer(summary="Left as it is."))
        self.person.comment(self.pull.subject, f"@{self.site.username('architect').removesuffix('[bot]')} review")
        assert "Far away." in self.hears(self.pull.subject, "Nearly there.", "architect").text
        inline = self.hears(self.pull.subject, "Name someone.", "architect")
        assert (inline.path, inline.line) == ("greeting.txt", 1)
        self.repository.until(lambda: inline.thread in [c.thread for c in self.said(self.pull.subject, "Left as it")])
        self.reaches("watch")

    def merge(self):
        self.person.ready(self.pull.subject)
        self.repository.until(lambda: not any(".smithy" in path for path in self.person.files(self.pull.branch)))
        self.person.merge(self.pull.subject)
        self.reaches(None, "done")
        self.hears(self.issue, "**Done.**")
        assert "greeting.txt" in self.person.files("dev")
        assert len(self.onlooker.pulls(self.name, open_only=False)) == 1
