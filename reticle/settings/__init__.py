"""What one connection asks for. To add a setting, give it a field in `fields.py` and a rule in `rules.py`."""

from reticle.settings.fields import DEFAULT_PORT, NAMES, Settings, from_wire, to_wire
from reticle.settings.loading import FILE_NAME, Flags, file_in_use, is_on, load, load_port, named_project
from reticle.settings.rules import SECRET_PREFIX, is_private_variable

__all__ = [
    "DEFAULT_PORT",
    "FILE_NAME",
    "NAMES",
    "SECRET_PREFIX",
    "Flags",
    "Settings",
    "file_in_use",
    "from_wire",
    "is_on",
    "is_private_variable",
    "load",
    "load_port",
    "named_project",
    "to_wire",
]
