"""A small GitHub that keeps state, serves real git, and is held to GitHub's own OpenAPI description."""

from tests.forges.fakes.github.apps import Apps
from tests.forges.fakes.github.ci import Ci
from tests.forges.fakes.github.code import Code
from tests.forges.fakes.github.issues import Issues
from tests.forges.fakes.github.pulls import Pulls


class GitHub(Apps, Ci, Pulls, Issues, Code):
    pass
