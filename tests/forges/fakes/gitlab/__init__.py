"""A small stateful GitLab, written from its API docs. It is of the free tier unless a test says otherwise."""

from tests.forges.fakes.gitlab.ci import Pipelines
from tests.forges.fakes.gitlab.merge_requests import MergeRequests
from tests.forges.fakes.gitlab.projects import Projects


class GitLab(Projects, MergeRequests, Pipelines):
    pass
