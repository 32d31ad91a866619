"""Names that the plugin shares with other plugins."""

LIVE_SERVER = "live_server"  # The fixture of pytest-django and pytest-flask, and a value of --reticle-url.
