"""Ubuntu's browsers are snaps. A snap has a /tmp of its own, and the program on PATH is only its launcher."""

import contextlib
import os
import re
from pathlib import Path
from typing import NamedTuple, Optional

ROOT = Path("/snap")
_SCRIPT_BYTES = 2**13


class Snap(NamedTuple):
    name: str

    @property
    def driver(self) -> Optional[str]:
        """Return the driver that comes in the snap, and runs inside its confinement."""
        path = ROOT / "bin" / ("geckodriver" if self.name == "firefox" else f"{self.name}.chromedriver")
        return str(path) if path.exists() else None

    def binary_for(self, driver: str) -> Optional[str]:
        """Return the browser to name to a driver. The snap's own needs none, and geckodriver refuses a launcher."""
        if of(driver):
            return None
        return str(ROOT / ("firefox/current/usr/lib/firefox/firefox" if self.name == "firefox" else f"bin/{self.name}"))

    def shared_folder(self) -> str:
        """Return a folder that both the snap and we can write to."""
        folder = os.path.expanduser(f"~/snap/{self.name}/common")
        os.makedirs(folder, exist_ok=True)
        return folder


def of(program: Optional[str]) -> Optional[Snap]:
    """Return the snap that a program starts: it is a link to `snap`, or a script that runs one."""
    if program is None:
        return None
    launcher = None
    if os.path.basename(os.path.realpath(program)) == "snap":
        launcher = os.path.basename(program)
    else:
        with contextlib.suppress(OSError), open(program, "rb") as file:
            start = file.read(_SCRIPT_BYTES)
            found = start.startswith(b"#!") and re.search(rb"(?m)^\s*exec\s+\"?/snap/bin/([\w.-]+)", start)
            launcher = found.group(1).decode() if found else None
    return Snap("firefox" if launcher == "geckodriver" else launcher.partition(".")[0]) if launcher else None
