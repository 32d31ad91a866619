"""What `reticle doctor` tries, and what it reads from the logs."""
