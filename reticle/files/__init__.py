"""Reading and saving a user's files."""
