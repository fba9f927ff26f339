"""Search over the Markdown of a context repository, as MCP tools."""
