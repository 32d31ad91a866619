"""The ways in which a client or a tab talks to the daemon."""
