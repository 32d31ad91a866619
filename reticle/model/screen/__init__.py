"""What the probe says of the screen."""
