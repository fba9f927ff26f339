"""Takes work from the agent's checkout to the forge: resolved, verified, within the rules, on top of others' pushes."""

import asyncio
import time
from collections.abc import Awaitable, Callable
from contextlib import suppress

from forgehand.jobs import Ran, Result, Rules
from forgehand_worker.failures import CutShort, Failed
from forgehand_worker.git import guards
from forgehand_worker.git.branch import Branch
from forgehand_worker.prompts import prompt

AskAgent = Callable[[str], Awaitable[None]]

_PROGRESS_SECONDS = 120
_MOST_RESOLUTIONS = 3
_MOST_RACES = 5


class Delivery:
    def __init__(self, branch: Branch, rules: Rules, result: Result) -> None:
        self._branch = branch
        self._workspace = branch.workspace
        self._rules = rules
        self._result = result
        self._conflicts: list[str] = []
        self._verified: tuple[str, list[Ran]] = ("", [])
        self._next_progress = 0.0
        self._alone = asyncio.Lock()

    async def meet_base(self) -> bool:
        """True if the base conflicts; the merge is then left in progress."""
        await self._workspace.merge("--no-commit", "--no-ff", self._workspace.base)
        self._conflicts = await self._workspace.unmerged()
        if not self._conflicts:
            await self.drop_merge()
        return bool(self._conflicts)

    async def drop_merge(self) -> None:
        self._conflicts = []
        await self._workspace.git("reset", "--quiet", "--hard")

    async def push_progress(self) -> None:
        """Pushes what is committed if nothing stands in the way. Whatever does is dealt with at the end of the turn."""
        if self._conflicts or time.monotonic() < self._next_progress:
            return
        async with self._alone:
            if (
                not await self._workspace.is_clean()
                or (head := await self._workspace.hand_over()) == self._workspace.start
            ):
                return
            self._next_progress = time.monotonic() + _PROGRESS_SECONDS
            with suppress(Failed, CutShort):
                if (
                    not await self._failing(head)
                    and (await guards.pushable(self._workspace, head, self._rules))[0] == head
                    # Only a turn that reaches its end has its warnings posted.
                    and not await guards.weakened_tests(self._workspace, head)
                ):
                    await self._push(head)

    async def deliver(self, ask: AskAgent | None) -> None:
        repairs, other, theirs = self._rules.repairs, "the base branch", None
        for _ in range(_MOST_RACES + repairs):
            await self._resolve(ask, other)
            head = await self._committed()
            # Until the work holds their commits, a push on top of them would undo them.
            if theirs and await self._workspace.mirror.contains(head, theirs):
                head, theirs = await self._branch.build_on(theirs, head, self._rules.commit_message), None
            if self._rules.merge_base and not await self._workspace.mirror.contains(head, self._workspace.base):
                if not await self.meet_base():
                    merged = await self._workspace.merge("--no-edit", self._workspace.base)
                    if not merged.ok:
                        raise Failed(f"git merge failed in the agent's checkout: {merged.errors}")
                continue
            if head == self._workspace.start:
                return await self._branch.forget_saved()
            if (failing := await self._failing(head)) and repairs and ask:
                repairs -= 1
                await ask(prompt("verify", command=failing.command, output=failing.output))
            elif await self._publish(head):
                return None
            else:
                theirs = await self._branch.catch_up()
                self._conflicts, other = await self._workspace.unmerged(), "what a colleague pushed meanwhile"
        raise Failed(
            "My work could not be joined with the branch: it kept moving, or the merge kept being undone. "
            "The work is saved for the next attempt."
        )

    async def save(self) -> None:
        """Keeps unfinished work. A merge in progress is dropped, as it can be begun again."""
        async with self._alone:
            if not self._conflicts:
                await self._branch.save(await self._committed())

    async def _committed(self) -> str:
        await self._workspace.commit_leftovers(self._rules.commit_message)
        return await self._workspace.hand_over()

    async def _resolve(self, ask: AskAgent | None, other: str) -> None:
        """Git decides whether a conflict is resolved, not the agent's word."""
        for tries in range(_MOST_RESOLUTIONS + 1):
            if not self._conflicts:
                return
            left = sorted({*await self._workspace.unmerged(), *await self._workspace.with_markers(self._conflicts)})
            if not left:
                self._conflicts = []
            elif ask and tries < _MOST_RESOLUTIONS:
                await ask(prompt("conflict", other=other, paths="\n".join(left)))
            else:
                raise Failed(
                    f"I could not resolve a conflict with {other}, in {', '.join(left)}. Please merge it by hand."
                )

    async def _failing(self, head: str) -> Ran | None:
        if self._verified[0] != head:
            self._verified = head, [await self._workspace.shell(command) for command in self._rules.verify]
        self._result.ran = self._verified[1]
        return next((ran for ran in self._result.ran if not ran.passed), None)

    async def _publish(self, head: str) -> bool:
        allowed, patch = await guards.pushable(self._workspace, head, self._rules)
        self._result.refused_patch = patch or self._result.refused_patch
        if allowed != head:
            await self._workspace.show(self._branch.checkout, allowed)
        if allowed == self._workspace.start:
            await self._branch.forget_saved()
            return True
        return await self._push(allowed)

    async def _push(self, head: str) -> bool:
        weakened = await guards.weakened_tests(self._workspace, head)
        if pushed := await self._branch.push(head):
            self._result.weakened_tests += weakened
            self._result.head = head
        return pushed
