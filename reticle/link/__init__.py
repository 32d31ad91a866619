"""Reaching a daemon: starting one, making it prove itself, and talking to it. Shared by the proxy and the commands."""
