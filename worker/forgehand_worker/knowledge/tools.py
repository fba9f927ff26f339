"""The knowledge MCP server: the same tools for an agent in a worker and for a person's editor."""

from collections.abc import Awaitable, Callable, Iterable
from typing import Any

import claude_agent_sdk as sdk

from forgehand.pages import Section, parse_reference
from forgehand_worker.knowledge.index import Index

SERVER = "knowledge"
_HITS = 8
_LONGEST_HIT = 2500
_LONGEST_ANSWER = 30_000


def search(index: Index, query: str) -> str:
    hits = (_shown(section, _LONGEST_HIT) for section in index.search(query, _HITS))
    return "\n\n".join(hits) or "Nothing matches. Try other words, or list the pages."


def read(index: Index, reference: str, offset: int = 0) -> str:
    if sections := index.read(reference):
        return _from(whole(sections), offset)
    if known := index.pages.get(parse_reference(reference)[0]):
        return _from("The page has no such heading. It has:\n" + "\n".join(s.reference for s in known), offset)
    return "There is no such page. Search, or list the pages."


def pages(index: Index, offset: int = 0) -> str:
    return _from("\n".join(f"{path}: {index.title(path)}" for path in index.pages), offset) or "There are no pages."


def whole(sections: Iterable[Section]) -> str:
    return "\n\n".join(_shown(section, len(section.text)) for section in sections)


def knowledge_server(current: Callable[[], Awaitable[Index]]) -> sdk.McpSdkServerConfig:
    def offer(answer: Callable[..., str], description: str, **given: dict[str, Any]) -> sdk.SdkMcpTool[Any]:
        async def call(arguments: dict[str, Any]) -> dict[str, Any]:
            return {"content": [{"type": "text", "text": answer(await current(), **arguments)}]}

        required = [name for name, field in given.items() if "default" not in field]
        schema = {"type": "object", "properties": given, "required": required, "additionalProperties": False}
        return sdk.tool(answer.__name__, description, schema, sdk.ToolAnnotations(read_only_hint=True))(call)

    offset = {"type": "integer", "minimum": 0, "default": 0, "description": "Where to go on in an answer that was cut."}
    tools = [
        offer(
            search,
            "Search the team's standards, decisions and lessons. Gives the best sections, each with its reference.",
            query={"type": "string", "description": "A few keywords. Synonyms help, since words are matched."},
        ),
        offer(
            read,
            "Read a page of the team's knowledge, or one section with those under it.",
            reference={"type": "string", "description": "`path.md` or `path.md#heading`."},
            offset=offset,
        ),
        offer(pages, "List the pages of the team's knowledge, with their titles.", offset=offset),
    ]
    return sdk.create_sdk_mcp_server(SERVER, tools=tools)


def _shown(section: Section, limit: int) -> str:
    rest = "\n[cut: read this reference for the rest]" if len(section.text) > limit else ""
    return f"[{section.reference}]\n{section.text[:limit]}{rest}"


def _from(text: str, offset: int) -> str:
    end = offset + _LONGEST_ANSWER
    return text[offset:end] + (f"\n[cut: go on with offset {end}]" if len(text) > end else "")
