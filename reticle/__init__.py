"""An MCP server that lets a coding agent prove that its change to a web app works."""

__version__ = "0.3.0"
