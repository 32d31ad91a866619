"""Predicates and the judge: pure functions from evidence to yes, no or unknown."""
