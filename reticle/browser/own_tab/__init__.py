"""The channel to the user's own tab."""
