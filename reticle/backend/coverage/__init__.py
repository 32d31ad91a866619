"""Which lines of a change have run, in the browser and on a Python or Node server."""
