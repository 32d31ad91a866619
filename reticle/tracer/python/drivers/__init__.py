"""Database drivers. Each file turns one driver's calls into calls of a `statements.Connection`."""
