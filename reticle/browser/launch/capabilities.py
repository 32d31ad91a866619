"""What a new session asks of each browser: BiDi, no background traffic, and no throttling of pages that are
out of sight.
"""

import os
from typing import Any, Optional

from reticle.base.schema import Json
from reticle.settings import Settings

WINDOW = (1280, 800)

_CHROMIUM_FEATURES_OFF = (
    "AutofillServerCommunication",
    "MediaRouter",
    "NetworkTimeServiceQuerying",
    "OptimizationHints",
    "Translate",
    # These two hold a page's tasks and input back for a frame, which can hide a rejection just before a page load.
    "DeferRendererTasksAfterInput",
    "PaintHolding",
    # Each new window would start renderers for its address bar, and a spare one: half the cost of a fresh context.
    "PreloadTopChromeWebUI",
    "SpareRendererForSitePerProcess",
    "WebUIOmniboxAimPopup",
    "WebUIOmniboxFullPopup",
    "WebUIOmniboxPopup",
)
_CHROMIUM_FLAGS = (
    "--no-first-run",
    "--no-default-browser-check",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-component-extensions-with-background-pages",
    "--disable-default-apps",
    "--disable-sync",
    "--disable-quic",
    "--disable-breakpad",
    "--disable-domain-reliability",
    "--disable-search-engine-choice-screen",
    "--disable-background-timer-throttling",
    "--disable-backgrounding-occluded-windows",
    "--disable-renderer-backgrounding",
    "--disable-ipc-flooding-protection",
    "--disable-dev-shm-usage",
    "--disable-back-forward-cache",
    "--no-pings",
    # A machine with no mouse would match neither (hover: hover) nor (pointer: fine).
    "--blink-settings=primaryHoverType=2,availableHoverTypes=2,primaryPointerType=4,availablePointerTypes=4",
    "--disable-features=" + ",".join(_CHROMIUM_FEATURES_OFF),
)
_CHROMIUM_PREFERENCES = {"credentials_enable_service": False, "profile.password_manager_leak_detection": False}
_FIREFOX_PREFERENCES = {
    "app.normandy.enabled": False,
    "app.update.disabledForTesting": True,
    "browser.download.alwaysOpenPanel": False,
    "browser.region.update.enabled": False,
    "browser.sessionhistory.max_total_viewers": 0,
    "datareporting.policy.dataSubmissionEnabled": False,
    "dom.min_background_timeout_value": 0,
    "dom.timeout.enable_budget_timer_throttling": False,
    "geo.provider.network.url": "data:,",
    "geo.provider.use_geoclue": False,
    "geo.provider.use_corelocation": False,
    "geo.provider.ms-windows-location": False,
    "media.gmp-manager.updateEnabled": False,
    "network.captive-portal-service.enabled": False,
    "network.connectivity-service.enabled": False,
    "services.settings.server": "data:,#remote-settings-dummy/v1",
    "toolkit.telemetry.enabled": False,
    "ui.allPointerCapabilities": 6,  # Fine, and able to hover.
    "ui.primaryPointerCapabilities": 6,
}


def capabilities(settings: Settings, binary: Optional[str] = None, scratch: Optional[str] = None) -> Json:
    """Return what to ask for. A local browser has a `binary`, and `scratch` for its profile and downloads."""
    name, key, options = (
        ("firefox", "moz:firefoxOptions", _firefox(settings, scratch))
        if settings.browser == "firefox"
        else ("MicrosoftEdge", "ms:edgeOptions", _chromium(settings, scratch))
        if settings.browser == "edge"
        else ("chrome", "goog:chromeOptions", _chromium(settings, scratch))
    )
    if binary:
        options["binary"] = binary
    ours = {
        "browserName": name,
        "acceptInsecureCerts": settings.insecure,
        "pageLoadStrategy": "none",
        "unhandledPromptBehavior": {"default": "ignore", "beforeUnload": "ignore"},
        key: options,
    }
    return {**_merged(ours, settings.capabilities), "webSocketUrl": True}


def _chromium(settings: Settings, scratch: Optional[str]) -> Json:
    flags = [
        *_CHROMIUM_FLAGS,
        "--window-size={},{}".format(*WINDOW),
        *(["--headless=new"] if settings.headless else []),
    ]
    preferences: Json = dict(_CHROMIUM_PREFERENCES)
    if scratch:
        flags.append(f"--user-data-dir={settings.profile or os.path.join(scratch, 'profile')}")
        preferences["download.default_directory"] = os.path.join(scratch, "downloads")
        if hasattr(os, "geteuid") and os.geteuid() == 0:
            flags.append("--no-sandbox")
    # With logging on, every console line of the page would go to the driver's log.
    return {"args": flags, "prefs": preferences, "excludeSwitches": ["enable-logging"]}


def _firefox(settings: Settings, scratch: Optional[str]) -> Json:
    flags = [f"--width={WINDOW[0]}", f"--height={WINDOW[1]}", *(["-headless"] if settings.headless else [])]
    preferences: Json = dict(_FIREFOX_PREFERENCES)
    if scratch:
        flags += ["-profile", settings.profile] if settings.profile else []
        preferences.update(
            {"browser.download.folderList": 2, "browser.download.dir": os.path.join(scratch, "downloads")}
        )
    return {"args": flags, "prefs": preferences}


def _merged(ours: Any, theirs: Any) -> Any:
    if isinstance(ours, dict) and isinstance(theirs, dict):
        return {**ours, **{key: _merged(ours.get(key), value) for key, value in theirs.items()}}
    return ours + theirs if isinstance(ours, list) and isinstance(theirs, list) else theirs
