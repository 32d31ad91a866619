"""From what a server printed or answered to its exception, and to the line in the project."""
