"""What the worker can find out with no model. Each is a module here with `survey(worker, job)`."""

from forgehand.jobs import Job
from forgehand_worker.git.tree import Tree
from forgehand_worker.worker import Worker


def tree_of(worker: Worker, job: Job) -> Tree:
    """The base branch as the forge has it, which no agent can have changed."""
    workspace = worker.workspace(job.checkout)
    return Tree(workspace.mirror, workspace.base)
