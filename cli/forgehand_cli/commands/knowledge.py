"""`knowledge serve`."""

from pathlib import Path
from typing import Annotated

import typer

Clone = Annotated[Path, typer.Argument(exists=True, file_okay=False, help="A clone of the context repository.")]


def register(app: typer.Typer) -> None:
    group = typer.Typer(help="The team's knowledge, outside a run.", no_args_is_help=True)
    group.command()(serve)
    app.add_typer(group, name="knowledge")


def serve(folder: Clone = Path()) -> None:
    """Offer the agents' knowledge tools to your editor, as an MCP server over stdio."""
    import asyncio

    from mcp.server.stdio import stdio_server

    from forgehand_worker.knowledge.index import Index
    from forgehand_worker.knowledge.sources import Folder
    from forgehand_worker.knowledge.tools import knowledge_server

    pages = Folder(folder)

    async def index() -> Index:
        return pages.index()

    server = knowledge_server(index)["instance"]

    async def converse() -> None:
        async with stdio_server() as (questions, answers):
            await server.run(questions, answers, server.create_initialization_options())

    asyncio.run(converse())
