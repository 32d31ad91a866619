"""Where a unit begins: a request, or a message on a socket."""
