"""The project's source files: which are the app's own, and which one a URL or a stack names."""
