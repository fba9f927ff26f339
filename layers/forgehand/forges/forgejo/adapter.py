"""Forgejo's API as a `Forge`."""

from contextlib import suppress

from forgehand.config.connectors import Actor, Connector
from forgehand.events import Comment
from forgehand.forges.addresses import pull_path, repo_path
from forgehand.forges.errors import ForgeError
from forgehand.forges.forge import Forge
from forgehand.forges.gitea import reading
from forgehand.forges.gitea.adapter import Gitea
from forgehand.forges.providers import ReadSecret
from forgehand.forges.values import Check


def connect(name: str, connector: Connector, actor: Actor, read_secret: ReadSecret) -> Forge:
    return Forgejo(name, connector.url, actor.username, lambda: read_secret(actor.credential))


class Forgejo(Gitea):
    def reply(self, to: Comment, text: str) -> Comment:
        """Forgejo shows as one thread only the comments that one review has on a line."""
        reviews = f"{pull_path(to.subject)}/reviews"
        for review in reversed(self._reviews(to.subject) if to.thread else []):
            comments = f"{reviews}/{review['id']}/comments"
            for found in self._http.get(comments) if review["comments_count"] else []:
                if str(found["id"]) == to.id:
                    place = {"new_position": found["position"], "old_position": found["original_position"]}
                    posted = self._http.send("POST", comments, {"path": found["path"], "body": text} | place)
                    return reading.inline_comment(to.subject, review, posted)
        return self.comment(to.subject, text)

    def check_log(self, repository: str, check: Check) -> str:
        """A status links to a run by its number in the repository, and to a job by its place in the run."""
        if not check.log_id:
            return ""
        actions = f"{repo_path(repository)}/actions"
        number, place = map(int, check.log_id.split("/"))
        # Versions before 16 serve no logs.
        with suppress(ForgeError, IndexError):
            run = self._http.get(f"{actions}/runs", run_number=number)["workflow_runs"][0]
            job = sorted(job["id"] for job in self._http.get(f"{actions}/runs/{run['id']}/jobs"))[place]
            return self._http.tail(f"{actions}/jobs/{job}/logs")
        return ""
