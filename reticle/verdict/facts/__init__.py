"""What the evidence comes to, for the rules to ask: writes, work in the server, and the screen."""
