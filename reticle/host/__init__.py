"""The machine that reticle runs on: its processes, ports, state folder and log."""
