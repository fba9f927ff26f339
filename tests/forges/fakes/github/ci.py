"""Statuses, check runs, Actions and alerts."""

from tests.forges.fakes.github.core import REPO, Core, found, only, refuse
from tests.forges.fakes.server import Answer, route


class Ci(Core):
    def __init__(self, *arguments):
        super().__init__(*arguments)
        self._logs = {}

    def run_job(self, repo, commit, name, conclusion, log="", workflow=1, app="github-actions"):
        """One job in a suite of its own. With no conclusion it is still running."""
        number, suite = self.next_id("check"), self.next_id("suite")
        run = {"id": number, "name": name, "head_sha": commit, "conclusion": conclusion, "check_suite": {"id": suite}}
        run |= {"status": "completed" if conclusion else "in_progress", "app": {"slug": app}}
        run |= {"html_url": f"{self.url}/{repo.name}/actions/runs/{suite}/job/{number}", "output": {}}
        with self.lock:
            if app == "github-actions":
                self._logs[number] = log.encode()
                self.run_workflow(repo, commit, conclusion, workflow, suite)
            else:
                run["output"] = {"title": name, "summary": log}
            repo.check_runs.append(run)
            action = "completed" if conclusion else "created"
            self.announce(repo, "check_run", self.user(f"{app}[bot]", "Bot"), action=action, check_run=run)

    def run_workflow(self, repo, commit, conclusion, workflow=1, suite=None):
        """Alone, this is a run that has no job."""
        suite = suite or self.next_id("suite")
        run = {"id": suite, "check_suite_id": suite, "workflow_id": workflow, "event": "push", "head_sha": commit}
        run |= {"path": f".github/workflows/{workflow}.yml", "conclusion": conclusion}
        repo.workflow_runs.append(run | {"html_url": f"{self.url}/{repo.name}/actions/runs/{suite}"})

    def _counted(self, call, field, items, **more):
        return self.page(call, items, wrap=lambda page: {"total_count": len(items), field: page} | more)

    @route("POST", REPO + "/statuses/{sha}")
    def create_status(self, call, repo, sha):
        status = {"id": self.next_id("status")} | only(call.body, "state", "context", "description", "target_url")
        repo.statuses.append((found(repo.git.resolve(sha)), status))
        self.announce(repo, "status", call.user, sha=sha, **status)
        return status

    @route("GET", REPO + "/commits/{ref}/status")
    def get_combined_status(self, call, repo, ref):
        latest = {status["context"]: status for commit, status in repo.statuses if commit == ref}
        return self._counted(call, "statuses", list(latest.values()), state="pending")

    @route("GET", REPO + "/commits/{ref}/check-runs")
    def list_check_runs(self, call, repo, ref):
        return self._counted(call, "check_runs", [run for run in reversed(repo.check_runs) if run["head_sha"] == ref])

    @route("GET", REPO + "/check-runs/{check_run_id}")
    def get_check_run(self, call, repo, check_run_id):
        return found(next((run for run in repo.check_runs if run["id"] == int(check_run_id)), None))

    @route("GET", REPO + "/actions/runs")
    def list_workflow_runs(self, call, repo):
        runs = [run for run in repo.workflow_runs if run["head_sha"] == call.query["head_sha"]]
        return self._counted(call, "workflow_runs", runs)

    @route("GET", REPO + "/actions/jobs/{job_id}/logs")
    def find_log(self, call, repo, job_id):
        found(self._logs.get(int(job_id)))
        return Answer(302, None, {"Location": f"{self.url}/logs/{job_id}"})

    @route("GET", "/web/logs/{job_id}")
    def get_log(self, call, job_id):
        return self._logs[int(job_id)]

    @route("GET", REPO + "/code-scanning/alerts")
    @route("GET", REPO + "/dependabot/alerts")
    def list_alerts(self, call, repo):
        if (kind := call.route.split("/")[-2]) not in repo.alerts:
            raise refuse(403, "This is not enabled for the repository.")
        return repo.alerts[kind]
