"""The stdio server that an editor launches. It holds nothing slow, and it never dies."""
