"""What every layer uses: errors, records, the checking of arguments, and deadlines. It does no I/O."""
