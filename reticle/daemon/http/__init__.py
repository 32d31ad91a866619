"""The daemon's HTTP server, and who may use it."""
