"""One file for each way of answering a write. Its `read` returns an `Answer`, or None for a body of another format."""
