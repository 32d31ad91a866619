"""A session: a page with its frames, the input that is sent to it, what is read from it, and what it did."""
