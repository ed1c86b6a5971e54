"""The MCP server: thin tools over the workspace service."""
