"""Finds a browser and its driver on this machine."""

import os
import shutil
from typing import NamedTuple, Optional, Sequence, Tuple

from reticle.errors import ReticleError
from reticle.settings import Settings


class _Family(NamedTuple):
    browsers: Sequence[str]
    driver: str
    install: str


_FAMILIES = {
    "chrome": _Family(
        ("chromium", "chromium-browser", "google-chrome", "google-chrome-stable", "chrome"),
        "chromedriver",
        "Install Chromium and its driver (Debian: apt install chromium chromium-driver)",
    ),
    "firefox": _Family(("firefox", "firefox-esr"), "geckodriver", "Install Firefox and geckodriver"),
    "edge": _Family(
        ("microsoft-edge", "microsoft-edge-stable", "msedge"), "msedgedriver", "Install Edge and msedgedriver"
    ),
}


def find_on_path(settings: Settings) -> Tuple[Optional[str], Optional[str]]:
    """Return the browser and the driver, as far as they are named or on PATH."""
    family = _FAMILIES[settings.browser]
    path = settings.environment.get("PATH")
    browser = _find(settings.browser_path, family.browsers, path, "RETICLE_BROWSER_PATH")
    return browser, _find(settings.driver_path, [family.driver], path, "RETICLE_DRIVER_PATH")


def find_programs(settings: Settings) -> Tuple[Optional[str], str]:
    """Return the browser, or None to let the driver look in the usual places, and the driver."""
    family = _FAMILIES[settings.browser]
    browser, driver = find_on_path(settings)
    if driver:
        return browser, driver
    managed = _ask_selenium_manager(settings, browser)
    if managed:
        return managed
    missing = family.driver if browser else f"{family.browsers[0]} and no {family.driver}"
    raise ReticleError(
        "no_browser",
        f"found no {missing} on PATH. {family.install}, or set RETICLE_BROWSER_PATH and RETICLE_DRIVER_PATH.",
    )


def _find(named: Optional[str], usual: Sequence[str], path: Optional[str], variable: str) -> Optional[str]:
    found = next(filter(None, (shutil.which(name, path=path) for name in ([named] if named else usual))), None)
    if named and not found:
        raise ReticleError(
            "no_browser", f"{variable} is {named}, which is not a program that can be run. Correct it, or unset it."
        )
    return found


def _ask_selenium_manager(settings: Settings, browser: Optional[str]) -> Optional[Tuple[Optional[str], str]]:
    """Selenium 4 can download what is missing."""
    os.environ.update(
        {name: value for name, value in settings.environment.items() if name.startswith("SE_")}, SE_AVOID_STATS="true"
    )
    try:
        from selenium.webdriver.common.selenium_manager import SeleniumManager

        found = SeleniumManager().binary_paths(
            ["--browser", settings.browser, *(["--browser-path", browser] if browser else [])]
        )
    except Exception:  # Absent in selenium 3, and with errors of its own in each later version.
        return None
    return (found.get("browser_path") or browser, found["driver_path"]) if found.get("driver_path") else None
