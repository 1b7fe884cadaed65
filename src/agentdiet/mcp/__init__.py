"""agentdiet as a read-only MCP server."""
