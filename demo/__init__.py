"""What scripts/demo runs: a sample app, and the calls that an agent would make to check it."""
