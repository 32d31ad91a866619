"""Finds a browser and its driver on this machine."""

import os
import shutil
from typing import NamedTuple, Optional, Sequence, Tuple

from reticle.base.errors import ReticleError
from reticle.browser.launch import snaps
from reticle.host import log
from reticle.settings import Settings


class _Family(NamedTuple):
    browsers: Sequence[str]
    driver: str
    install: str


class Programs(NamedTuple):
    browser: Optional[str]  # None lets the driver look in the usual places.
    driver: str
    temporary_folder: Optional[str]  # One that the browser can read, if it cannot read the usual one.


class _NotManaged(Exception):
    """The text is a sentence on why not, or empty."""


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


def find_programs(settings: Settings) -> Programs:
    family = _FAMILIES[settings.browser]
    browser, driver = find_on_path(settings)
    snap = snaps.of(browser)
    if snap and snap.driver and not settings.driver_path:
        driver = snap.driver
    try:
        browser, driver = (browser, driver) if driver else _ask_selenium_manager(settings, browser)
    except _NotManaged as reason:
        missing = family.driver if browser else f"{family.browsers[0]} and no {family.driver}"
        advice = f"{family.install}, or set RETICLE_BROWSER_PATH and RETICLE_DRIVER_PATH."
        raise ReticleError("no_browser", f"found no {missing} on PATH. {advice} {reason}".strip()) from None
    return Programs(snap.binary_for(driver) if snap else browser, driver, snap.shared_folder() if snap else None)


def _find(named: Optional[str], usual: Sequence[str], path: Optional[str], variable: str) -> Optional[str]:
    found = next(filter(None, (shutil.which(name, path=path) for name in ([named] if named else usual))), None)
    if named and not found:
        raise ReticleError(
            "no_browser", f"{variable} is {named}, which is not a program that can be run. Correct it, or unset it."
        )
    return found


def _ask_selenium_manager(settings: Settings, browser: Optional[str]) -> Tuple[Optional[str], str]:
    """Return the browser and the driver that Selenium 4 finds or downloads."""
    os.environ.update(
        {name: value for name, value in settings.environment.items() if name.startswith("SE_")}, SE_AVOID_STATS="true"
    )
    try:
        from selenium.webdriver.common.selenium_manager import SeleniumManager

        found = SeleniumManager().binary_paths(
            ["--browser", settings.browser, *(["--browser-path", browser] if browser else [])]
        )
    except (ImportError, AttributeError, TypeError):  # Selenium 3 has none, and early versions of 4 have another.
        raise _NotManaged() from None
    except Exception as error:  # Each version has errors of its own. A proxy's URL in one may hold a password.
        said = log.redactor().text(" ".join(str(error).split()))[-400:]
        raise _NotManaged(f"Selenium Manager could not fetch it: {said}") from None
    if not found.get("driver_path"):
        raise _NotManaged()
    return found.get("browser_path") or browser, found["driver_path"]
