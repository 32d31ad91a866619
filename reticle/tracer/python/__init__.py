"""The tracer for Python servers. `startup/sitecustomize.py` loads this folder as the package `_reticle_tracer`.

It runs in the app's own Python, from 3.6 on, so it uses the standard library alone and relative imports.
"""
