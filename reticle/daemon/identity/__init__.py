"""What tells our daemon and its clients from strangers."""
