"""Reports to the broker, confines the agent, and puts the supervisor together."""

import asyncio
import logging
import os
import signal
from pathlib import Path

import httpx

from forgehand.jobs import SPARE
from forgehand_worker.broker import Broker
from forgehand_worker.caches import Caches
from forgehand_worker.confinement import egress
from forgehand_worker.confinement.sandbox import Namespaces, Nobody, OwnUser, Sandbox
from forgehand_worker.failures import Dismissed
from forgehand_worker.logs import log_as
from forgehand_worker.model.proxy import Proxy
from forgehand_worker.reporter import Reporter
from forgehand_worker.sessions import Sessions
from forgehand_worker.supervisor import Supervisor, logger
from forgehand_worker.worker import Worker


async def confine(root: Path) -> Sandbox:
    match os.environ.get("FORGEHAND_SANDBOX", "user"):
        case "none":
            return Sandbox(root, os.environ["PATH"])
        case "nobody":
            return Nobody(root, os.environ["PATH"])
        case "namespaces":
            sandbox = Namespaces(root, os.environ["FORGEHAND_BUBBLEWRAP"])
            listener, url = sandbox.listen("egress")
            await asyncio.start_unix_server(egress.serve, sock=listener)
            sandbox.leave_through(url)
            return sandbox
    passed = {
        name: os.environ[name] for name in os.environ.get("FORGEHAND_AGENT_ENV", "").split() if name in os.environ
    }
    return OwnUser(root, os.environ["PATH"], passed)


async def _serve() -> None:
    name, ticket, url = (os.environ.pop(f"FORGEHAND_{part}") for part in ("WORKER", "TICKET", "BROKER"))
    async with httpx.AsyncClient(timeout=30) as http:
        if name.startswith(SPARE):
            assignment = await Broker(http, url, name).await_assignment(ticket)
            name, ticket = assignment.worker, assignment.ticket
            log_as(name)
        broker = Broker(http, url, name)
        await broker.hello(ticket)
        sandbox = await confine(Path(os.environ.get("FORGEHAND_ROOT", "/forgehand")))
        proxy = Proxy(http, *sandbox.listen("model"), renew=broker.model_access)
        sessions = Sessions(sandbox, broker, name.partition("-")[0])
        supervisor = Supervisor(
            Worker(broker, sandbox, proxy, Reporter(broker, proxy), sessions, Caches(broker, sandbox))
        )
        asyncio.get_running_loop().add_signal_handler(signal.SIGTERM, supervisor.leave)
        serving = asyncio.create_task(proxy.serve())
        await supervisor.serve()
        serving.cancel()


def start() -> None:
    log_as(os.environ["FORGEHAND_WORKER"])
    logger.setLevel(logging.INFO)
    os.environ["CLAUDE_AGENT_SDK_SKIP_VERSION_CHECK"] = "1"
    try:
        asyncio.run(_serve())
    except* Dismissed:
        logger.info("The broker has dismissed this worker")
