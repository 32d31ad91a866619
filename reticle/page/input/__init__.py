"""Acting on a page: waiting for a target, and sending input to it."""
