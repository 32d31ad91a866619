"""The typed records that pass between layers. JSON is parsed into them at the door, and rendered from them."""
