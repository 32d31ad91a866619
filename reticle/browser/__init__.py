"""Channels to a page: a browser that we drive, here or on a Grid, and the user's own tab."""
