"""The Model Context Protocol for a server of tools, in both of its eras. Nothing here does I/O."""
