"""What users of Reticle for Node rely on: its flow files in `flows`, and its arguments in `arguments`.

Its SDK is read in the page: see `stores.js` and `components.js` in `probe/src/app/`.
"""
