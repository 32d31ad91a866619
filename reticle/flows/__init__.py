"""Flows: what an agent proved once, kept in a file and judged again with no model."""
