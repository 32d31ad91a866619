"""Running the app's server, for `reticle run` and for --app."""
