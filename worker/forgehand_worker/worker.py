"""What lasts from one job to the next."""

from dataclasses import dataclass, field

from forgehand.jobs import Checkout, Job
from forgehand_worker.broker import Broker
from forgehand_worker.caches import Caches
from forgehand_worker.confinement.sandbox import Sandbox
from forgehand_worker.git.branch import Branch
from forgehand_worker.git.workspace import Workspace
from forgehand_worker.model.proxy import Proxy
from forgehand_worker.reporter import Reporter
from forgehand_worker.sessions import Sessions


@dataclass
class Worker:
    broker: Broker
    sandbox: Sandbox
    proxy: Proxy
    reporter: Reporter
    sessions: Sessions
    caches: Caches
    _workspaces: dict[str, Workspace] = field(default_factory=dict)

    def workspace(self, checkout: Checkout) -> Workspace:
        if checkout.folder not in self._workspaces:
            self._workspaces[checkout.folder] = Workspace(self.sandbox, checkout)
        return self._workspaces[checkout.folder]

    def branch(self, job: Job, checkout: Checkout) -> Branch:
        return Branch(self.broker, self.caches, job.id, checkout, self.workspace(checkout))
