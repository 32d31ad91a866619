"""Running a flow again, saying why it failed, and mending its targets."""
