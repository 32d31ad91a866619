"""What a page did: its journal, requests and loads."""
