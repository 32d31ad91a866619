"""The server's output: kept on disk by whoever runs it, and read back as entries."""
