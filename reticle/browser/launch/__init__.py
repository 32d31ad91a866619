"""Starting a browser, here or on a Grid, and ending those that a dead daemon left."""
