"""One record for each request, put together from what the probe and the wire tell of it."""
