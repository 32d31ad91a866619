"""What the tracer in the app's server reports: received, put together, and kept for a while."""
