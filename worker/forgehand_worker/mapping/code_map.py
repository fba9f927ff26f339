"""Ranks every source file cheaply, then parses only as many of the best as the budget has room for."""

import asyncio
from collections import Counter
from collections.abc import Iterable
from math import log1p

from forgehand_worker.git.tree import File, Tree
from forgehand_worker.mapping.languages import Language, is_test, sources
from forgehand_worker.mapping.outline import outline
from forgehand_worker.mapping.references import References, find_references
from forgehand_worker.prompts import prompt

# Paths and code take more tokens than prose.
_CHARACTERS_A_TOKEN = 3
_MOST_FILES = 20_000
_LARGEST_FILE = 400_000
_HEAD_BYTES = 8000
_FOLDERS = 15
_HOT_SPOTS = 10
_DEFINITIONS = 10
_SHORTEST_ENTRY = 80


async def code_map(tree: Tree, tokens: int) -> str:
    """Empty if the repository has no source."""
    files, changes = await asyncio.gather(tree.files(), tree.changes())
    languages = sources(files)
    if not languages:
        return ""
    readable = (file for file in languages if file.size <= _LARGEST_FILE)
    read = sorted(readable, key=lambda file: (-changes[file.path], file.path.count("/")))[:_MOST_FILES]
    heads = dict(zip(read, await tree.read(read, _HEAD_BYTES), strict=True))
    references = await asyncio.to_thread(find_references, heads)

    def weight(file: File) -> float:
        return 2 * log1p(references.importers[file]) + 2 * log1p(changes[file.path]) + log1p(file.size) / 4

    def caption(file: File) -> str:
        return _caption(file, changes[file.path], references)

    code = [file for file in read if file.size and not is_test(file)]
    room = tokens * _CHARACTERS_A_TOKEN
    hot = [caption(file) for file in code[:_HOT_SPOTS] if changes[file.path] > 1]
    parts = {"folders": _within(_folders(languages), room // 8), "hot_spots": _within(hot, room // 4) or "None yet."}
    room -= len(prompt("code_map", total=len(languages), files="", **parts))
    best = sorted(code, key=weight, reverse=True)[: max(room // _SHORTEST_ENTRY, 1)]
    texts = await tree.read(best, _LARGEST_FILE)
    entries = (
        "\n  ".join([caption(file), *outline(text, languages[file], min(_DEFINITIONS, room // 400))])
        for file, text in zip(best, texts, strict=True)
    )
    return prompt("code_map", total=len(languages), files=await asyncio.to_thread(_within, entries, room), **parts)


def _caption(file: File, changes: int, references: References) -> str:
    tests = "tested" if file in references.tested else "no test found"
    return f"{file.path} (imported by {references.importers[file]:.0f}, changed {changes}x, {tests})"


def _folders(languages: dict[File, Language]) -> list[str]:
    counts = Counter("/".join(file.path.split("/")[:-1][:2]) or "." for file in languages)
    return [f"{folder}/ {count}" for folder, count in counts.most_common(_FOLDERS)]


def _within(entries: Iterable[str], room: int) -> str:
    kept = []
    for entry in entries:
        if (room := room - len(entry) - 1) < 0:
            break
        kept.append(entry)
    return "\n".join(kept)
