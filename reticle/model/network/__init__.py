"""Requests, what they carried, and whose they are."""
