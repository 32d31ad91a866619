"""The one way to take a step, for live calls, sequences, replay, crawl and heal."""
