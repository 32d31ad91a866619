"""What tests, benchmarks and the demo use to run the real product: a client, a sandbox and a site."""
