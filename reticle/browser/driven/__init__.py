"""A browser that reticle drives, and its tabs."""
