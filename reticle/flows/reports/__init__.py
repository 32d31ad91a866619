"""A suite's outcome, for each of its readers. Whatever a page or a file said stays text in all of them."""
