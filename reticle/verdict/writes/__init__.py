"""What became of an action's writes, and what the app did about it."""
