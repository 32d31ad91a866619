"""Exceptions: uncaught, logged and swallowed."""
