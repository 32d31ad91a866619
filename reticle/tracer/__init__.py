"""What runs inside the app's server. It imports nothing else of ours."""
