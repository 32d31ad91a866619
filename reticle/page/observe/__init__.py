"""Asks a page how things stand, round by round, until the judge can give a verdict."""
