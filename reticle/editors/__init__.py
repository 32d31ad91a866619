"""Registers `reticle mcp` in editors' config files, and leaves the rest of each file as it was written."""
