"""What a page did: its journal, requests and loads, gathered into evidence for the judge."""
