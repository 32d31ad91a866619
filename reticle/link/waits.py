"""How long the link waits for a listener that says nothing."""

# A silent listener is a stranger after the first wait, unless it is the recorded daemon, which gets the second too.
STRANGER_SECONDS = 6.0
FROZEN_SECONDS = 7.0
WATCH_SECONDS = 3.0  # Between two checks on a daemon that owes an answer.
