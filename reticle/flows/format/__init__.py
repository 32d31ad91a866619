"""Flow files: each version's keys, and placeholders for secrets."""
