"""Pipelines, their jobs, and the statuses that other systems report."""

from tests.forges.fakes.gitlab.core import PROJECT, Core, existing, may, required
from tests.forges.fakes.gitlab.state import DEVELOPER, Pipeline, new_id
from tests.forges.fakes.server import Refusal, route

_STATES = ("pending", "running", "success", "failed", "canceled", "skipped")


class Pipelines(Core):
    def run_job(self, repository, commit, name, status, trace="", allow_failure=False, merge_request=None):
        """Given a merge request's number, the pipeline runs on its merged result."""
        with self.lock:
            project = self.project(repository)
            if merge_request:
                found = project.merge_requests[merge_request - 1]
                merged = project.git.merge(project.git.branches()[found.target_branch], commit)
                ref = f"refs/merge-requests/{found.iid}/merge"
                project.pipelines.append(pipeline := Pipeline(merged, ref, "merge_request_event", found))
            else:
                pipeline = _pipeline(project, commit, "push")
            job = {"name": name, "status": status, "allow_failure": allow_failure, "trace": trace.encode()}
            self._report(project, pipeline, self.user("runner"), job)

    @route("POST", PROJECT + "/statuses/{sha}")
    def create_status(self, call, project, sha):
        may(call, project, DEVELOPER)
        [state] = required(call, "state")
        if state not in _STATES:
            raise Refusal(400, {"error": "state does not have a valid value"})
        status = {"name": call.body.get("name", "default"), "status": state, "allow_failure": False}
        status |= {name: call.body.get(name) for name in ("description", "target_url")}
        pipeline = _pipeline(project, existing(project.git.resolve(sha), "Commit"), "external")
        return _shown(self._report(project, pipeline, call.user, status))

    def _report(self, project, pipeline, user, job):
        pipeline.jobs[job["name"]] = {
            "id": new_id(),
            "sha": pipeline.sha,
            "description": None,
            "target_url": None,
        } | job
        about = pipeline.merge_request and {"id": pipeline.merge_request.id, "iid": pipeline.merge_request.iid}
        self.notify(
            project, "pipeline", "pipeline", user, {"object_attributes": pipeline.json(), "merge_request": about}
        )
        return pipeline.jobs[job["name"]]

    @route("GET", PROJECT + "/repository/commits/{sha}/statuses")
    def list_statuses(self, call, project, sha):
        commit = existing(project.git.resolve(sha), "Commit")
        return self.page(call, [_shown(job) for job in _jobs(project) if job["sha"] == commit])

    @route("GET", PROJECT + "/merge_requests/{iid}/pipelines")
    def list_merge_request_pipelines(self, call, project, iid):
        found = project.merge_requests[int(iid) - 1]
        heads = [version["head_commit_sha"] for version in found.versions]
        own = [pipeline for pipeline in project.pipelines if pipeline.merge_request is found or pipeline.sha in heads]
        return self.page(call, [pipeline.json() for pipeline in reversed(own)])

    @route("GET", PROJECT + "/pipelines")
    def list_pipelines(self, call, project):
        return self.page(call, [each.json() for each in reversed(project.pipelines) if each.sha == call.query["sha"]])

    @route("GET", PROJECT + "/pipelines/{number}")
    def get_pipeline(self, call, project, number):
        found = existing(next((each for each in project.pipelines if str(each.id) == number), None), "Pipeline")
        started = "2026-01-02T03:04:05.678Z" if found.jobs else None
        page = f"{self.url}/-/pipelines/{number}"
        return found.json() | {"yaml_errors": found.yaml_errors, "started_at": started, "web_url": page}

    @route("GET", PROJECT + "/jobs/{number}/trace")
    def get_trace(self, call, project, number):
        return existing(next((j for j in _jobs(project) if str(j["id"]) == number and "trace" in j), None), "Job")[
            "trace"
        ]


def _pipeline(project, commit, source):
    if not any(pipeline.sha == commit for pipeline in project.pipelines):
        project.pipelines.append(Pipeline(commit, "a-branch", source))
    return next(pipeline for pipeline in project.pipelines if pipeline.sha == commit)


def _jobs(project):
    return [job for pipeline in project.pipelines for job in pipeline.jobs.values()]


def _shown(job):
    return {name: value for name, value in job.items() if name != "trace"}
