"""The kinds of client that a daemon serves."""

from enum import Enum


class ClientKind(Enum):
    EDITOR = "editor"  # It has a default page of its own.
    SHELL = "shell"  # Each call is a connection, and goes on where the last one ended.
    PROGRAM = "program"  # The Python API. Its leases never idle out, and end with its connection.
