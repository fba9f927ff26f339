"""The agent harness, behind the little that we need of it."""

import asyncio
import json
import shlex
import tempfile
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import Any

import claude_agent_sdk as sdk

from forgehand.jobs import Turn
from forgehand_worker.failures import CutShort, Failed
from forgehand_worker.worker import Worker

HARNESS = Path(sdk.__file__).parent / "_bundled/claude"
_READING = ["Read", "Glob", "Grep"]
_WRITING = [*_READING, "Edit", "Write", "Bash"]
_FROM_THE_SDK = ("CLAUDE_CODE_ENTRYPOINT", "CLAUDE_AGENT_SDK_VERSION", "CLAUDE_CODE_SDK_READS_SESSION_STATE")
_SWITCHED_OFF = ("TELEMETRY", "AUTOUPDATER", "ERROR_REPORTING")
_ENVIRONMENT = {f"DISABLE_{name}": "1" for name in _SWITCHED_OFF} | {
    "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
    "CLAUDE_CODE_DISABLE_AUTO_MEMORY": "1",
    "CLAUDE_CODE_DISABLE_BACKGROUND_TASKS": "1",
    "ENABLE_TOOL_SEARCH": "false",
    "CLAUDE_CODE_MAX_RETRIES": "5",
    # The harness may start while the checkout is brought up to date. It must neither describe it nor lock its index.
    "CLAUDE_CODE_DISABLE_GIT_INSTRUCTIONS": "1",
    "GIT_OPTIONAL_LOCKS": "0",
    # Lets the harness skip its permission prompts where nothing confines it and the user is root.
    "IS_SANDBOX": "1",
}
_INTERRUPT_SECONDS = 10


@dataclass(frozen=True)
class Setting:
    """Where a turn takes place, and what the agent may do there."""

    folder: PurePosixPath
    also_readable: list[PurePosixPath]
    write: bool
    resume: bool
    servers: dict[str, Any]
    after_commit: Callable[[], Awaitable[None]] | None = None


class Conversation:
    def __init__(self, worker: Worker, turn: Turn, client: sdk.ClaudeSDKClient) -> None:
        self._worker = worker
        self._turn = turn
        self._client = client

    async def ask(self, prompt: str) -> Any:
        """The structured answer, or the last text if the turn has no schema."""
        self._say("prompt", prompt)
        await self._client.query(prompt)
        listening = asyncio.create_task(self._listen())
        try:
            return self._answer(await asyncio.shield(listening))
        except asyncio.CancelledError:
            # Lets the harness close its session properly, so that it can be resumed.
            with suppress(TimeoutError, sdk.ClaudeSDKError):
                async with asyncio.timeout(_INTERRUPT_SECONDS):
                    await self._client.interrupt()
                    await listening
            raise

    async def _listen(self) -> sdk.ResultMessage | None:
        async for message in self._client.receive_response():
            if isinstance(message, sdk.ResultMessage):
                return message
            if isinstance(message, sdk.SystemMessage) and message.subtype == "init":
                self._name_missing_servers(message.data["mcp_servers"])
            if isinstance(message, sdk.AssistantMessage | sdk.UserMessage) and isinstance(message.content, list):
                for block in message.content:
                    self._transcribe(block)
        return None

    def _name_missing_servers(self, servers: list[dict[str, str]]) -> None:
        """The harness goes on without their tools, and says nothing."""
        for server in servers:
            if server["status"] != "connected":
                self._say("note", f"The MCP server {server['name']} offers no tools: its status is {server['status']}.")

    def _transcribe(self, block: sdk.ContentBlock) -> None:
        if isinstance(block, sdk.TextBlock):
            self._say("text", block.text)
        elif isinstance(block, sdk.ToolUseBlock):
            self._say("tool", json.dumps(block.input, indent=2, ensure_ascii=False), tool=block.name)
        elif isinstance(block, sdk.ToolResultBlock):
            parts = [{"text": block.content}] if isinstance(block.content, str) else block.content or []
            self._say("tool_result", "\n".join(part.get("text", "[not text]") for part in parts))

    def _say(self, kind: Any, text: str, **about: str) -> None:
        self._worker.reporter.say(kind, text, session=self._turn.session, **about)

    def _answer(self, result: sdk.ResultMessage | None) -> Any:
        """The harness calls much a success that is none."""
        proxy = self._worker.proxy
        answer = result and (result.structured_output if self._turn.output_schema else result.result)
        if result and not result.is_error and answer is not None:
            return answer
        if proxy.over_budget:
            raise CutShort("over_budget")
        if proxy.unavailable:
            raise CutShort("model_unavailable", proxy.unavailable)
        if result and result.api_error_status in (401, 403):
            raise Failed(
                "The model's provider refuses the credential. An operator should check `model` in forgehand.yml."
            )
        said = result and (result.result or "; ".join(result.errors or []) or result.subtype)
        if result and result.is_error:
            raise Failed(f"The agent's turn ended in an error: {str(said)[:1000]}")
        raise Failed(f"The agent ended its turn without the answer that this step needs. It said: {str(said)[:1000]}")


@asynccontextmanager
async def converse(worker: Worker, turn: Turn, setting: Setting) -> AsyncIterator[Conversation]:
    errors: list[str] = []
    with tempfile.TemporaryDirectory(dir=worker.sandbox.root / "private") as folder:
        options = _options(worker, turn, setting)
        options.cli_path = _launcher(worker, setting, Path(folder, "launch"))
        options.stderr = lambda line: errors.__setitem__(slice(None), [*errors[-9:], line])
        try:
            async with sdk.ClaudeSDKClient(options) as client:
                yield Conversation(worker, turn, client)
        except sdk.ClaudeSDKError as error:
            raise Failed(f"The agent's harness broke down: {error} {' '.join(errors)[-1000:]}") from error


def _launcher(worker: Worker, setting: Setting, path: Path) -> Path:
    """The SDK passes its whole environment on, so it is given a program that starts afresh."""
    sandbox = worker.sandbox
    variables = [f"{n}={v}" for n, v in sandbox.environment(_ENVIRONMENT | worker.proxy.environment()).items()]
    passed = " ".join(f'{name}="${name}"' for name in _FROM_THE_SDK)
    command = sandbox.wrap([sandbox.program(HARNESS)], setting.folder, network=True)
    path.write_text(f'#!/bin/sh\nexec env -i {passed} {shlex.join([*variables, *command])} "$@"\n')
    path.chmod(0o700)
    return path


def _options(worker: Worker, turn: Turn, setting: Setting) -> sdk.ClaudeAgentOptions:
    usual = _WRITING if setting.write else _READING
    servers = turn.mcp_servers | setting.servers
    session = worker.sessions.id_of(turn.session)
    return sdk.ClaudeAgentOptions(
        model=turn.model,
        system_prompt={"type": "preset", "preset": "claude_code", "append": turn.role, "snapshot": False},
        tools=usual if turn.tools is None else [tool for tool in turn.tools if setting.write or tool in usual],
        permission_mode="bypassPermissions" if setting.write else "dontAsk",
        mcp_servers=servers,
        allowed_tools=[f"mcp__{name}" for name in servers],
        add_dirs=[str(folder) for folder in setting.also_readable],
        output_format={"type": "json_schema", "schema": turn.output_schema} if turn.output_schema else None,
        resume=session if setting.resume else None,
        session_id=None if setting.resume else session,
        hooks={"PostToolUse": [_on_commit(setting.after_commit)]} if setting.after_commit else None,
        # Nothing of the repository's own is loaded, and nothing in a prompt is a command or a file to inline.
        setting_sources=[],
        strict_mcp_config=True,
        verbatim_prompts=True,
        max_buffer_size=32 * 1024 * 1024,
    )


def _on_commit(act: Callable[[], Awaitable[None]]) -> sdk.HookMatcher:
    async def hook(call: Any, *_: Any) -> Any:
        if "commit" in str(call["tool_input"].get("command")):
            await act()
        return {}

    return sdk.HookMatcher(matcher="Bash", hooks=[hook], timeout=3600)
