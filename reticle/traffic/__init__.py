"""Reads what requests and messages carried, and what their answers say. It does no I/O, and guesses nothing."""
