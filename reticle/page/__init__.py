"""A session: its frames, targets and actions, its journal of events, and the loop that acts and judges."""
