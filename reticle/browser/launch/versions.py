"""The oldest browsers that have the BiDi commands which we send. An older one would fail later, and obscurely."""

import re

from reticle.base.errors import ReticleError
from reticle.base.schema import Json

OLDEST = {"chrome": 140, "edge": 140, "firefox": 144}


def check(browser: str, granted: Json) -> None:
    """Refuse a browser that is too old, going by the capabilities that a new session was `granted`."""
    found = re.match(r"[0-9]+", str(granted.get("browserVersion")))
    if found and int(found.group()) < OLDEST[browser]:
        name = browser.capitalize()
        raise ReticleError(
            "old_browser",
            f"{name} {found.group()} is too old: reticle needs {name} {OLDEST[browser]} or newer. "
            "Update it and its driver, or choose another with --browser or RETICLE_BROWSER_PATH.",
        )
