"""The app's own server: its process, its output and its tracebacks."""
