"""A `forgehand up` that a test may stop, kill and start again, and whose line to the forge it may cut."""

import asyncio
import json
import sys
import threading
from contextlib import ExitStack, contextmanager, suppress
from tempfile import TemporaryDirectory
from types import SimpleNamespace

import httpx
import psutil
import yaml

from forgehand.config.settings import Settings
from forgehand_cli import children
from forgehand_cli.demo.stage import CONNECTOR, SCRIPTED_KEY, Stage, scripted, write_settings
from tests.support.repository import Repository


class Line:
    """Passes connections on to a port on loopback, except while it is cut."""

    def __init__(self, port):
        self._port, self._cut, self._open = port, False, set()
        self._loop = asyncio.new_event_loop()
        self._server = self._loop.run_until_complete(asyncio.start_server(self._relay, "127.0.0.1", 0))
        self.url = f"http://127.0.0.1:{self._server.sockets[0].getsockname()[1]}"
        threading.Thread(target=self._loop.run_forever, daemon=True).start()

    @contextmanager
    def cut(self):
        self._cut = True
        self._loop.call_soon_threadsafe(lambda: [writer.close() for writer in self._open])
        try:
            yield
        finally:
            self._cut = False

    def close(self):
        self._loop.call_soon_threadsafe(self._server.close)

    async def _relay(self, reader, writer):
        if self._cut:
            writer.close()
            return
        onward_reader, onward_writer = await asyncio.open_connection("127.0.0.1", self._port)
        await asyncio.gather(self._copy(reader, onward_writer), self._copy(onward_reader, writer))

    async def _copy(self, reader, writer):
        self._open.add(writer)
        with suppress(ConnectionError):
            while chunk := await reader.read(65536):
                writer.write(chunk)
                await writer.drain()
        self._open.remove(writer)
        writer.close()


class FragileStack:
    def __init__(self, gitea, agents, model_url, folder, scratch):
        self.forge_line = Line(httpx.URL(gitea.url).port)
        self._agents, self._folder, self._port = agents, folder, children.free_port()
        config, secrets = write_settings(gitea, folder, {"model": scripted(model_url)})
        written = yaml.safe_load(config.read_text())
        written["connectors"][CONNECTOR]["url"] = self.forge_line.url
        config.write_text(yaml.safe_dump(written))
        self._variables = children.download_environment() | secrets | SCRIPTED_KEY | {"TMPDIR": scratch}
        stack = SimpleNamespace(settings=Settings.load(config), url=f"http://127.0.0.1:{self._port}")
        self.api = httpx.Client(base_url=f"{stack.url}/api", trust_env=False, timeout=60)
        self._stage = Stage(gitea, stack, secrets["HOOK_SECRET"], self.api)

    def start(self):
        ready, log = self._folder / "stack/instance.json", self._folder / "up.log"
        ready.unlink(missing_ok=True)
        command = [sys.executable, "-m", "forgehand_cli", "up", "--dir", "stack", "--port", str(self._port)]
        self._process = children.spawn(command, self._variables, log)
        children.wait_until(lambda: ready.exists() or self._process.poll() is not None, "the stack", 180)
        assert ready.exists(), log.read_text()
        self.api.headers["Authorization"] = f"Bearer {json.loads(ready.read_text())['token']}"

    def stop(self):
        children.stop(self._process, seconds=30)

    def kill(self):
        """Every process at once, with no chance to save anything."""
        top = psutil.Process(self._process.pid)
        for process in [*top.children(recursive=True), top]:
            with suppress(psutil.NoSuchProcess):
                process.kill()
        self._process.wait()

    def sweep(self):
        self.api.post("/sweep").raise_for_status()

    def repository(self, name, config=""):
        files = {"README.md": "# App\n", ".smithy/config.yml": f"# Settings\n{config}"}
        repository = Repository(self._stage, name, self._stage.serve(name, files))
        self._agents[name] = repository.agent
        return repository


@contextmanager
def fragile_stack(gitea, agents, model_url, folder):
    with ExitStack() as parts:
        stack = FragileStack(gitea, agents, model_url, folder, parts.enter_context(TemporaryDirectory()))
        for end in (stack.forge_line.close, stack.api.close, stack.stop):
            parts.callback(end)
        stack.start()
        yield stack
