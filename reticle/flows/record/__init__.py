"""Turning live calls into a flow."""
