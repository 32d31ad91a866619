"""One module per benchmark. Its docstring says what it measures, and its `main(arguments)` returns an exit code."""
