"""How each setting is parsed, and where it may come from.

.reticle.json arrives with a cloned repository, so it sets only what has a `file_key` here.
"""

from typing import Any, Callable, NamedTuple

from reticle.settings import parsers

SECRET_PREFIX = "RETICLE_SECRET_"


class Rule(NamedTuple):
    parse: Callable[[Any, str], Any]
    file_key: str = ""
    other_variable: str = ""
    private: bool = False  # The value may hold a credential, so an error does not show it.


RULES = {
    "port": Rule(parsers.parse_port, "port"),
    "drive": Rule(parsers.parse_page_url, "drive"),
    "headless": Rule(parsers.parse_switch, "headless"),
    "browser": Rule(parsers.parse_browser, "browser"),
    "viewport": Rule(parsers.parse_viewport, "viewport"),
    "ignore": Rule(parsers.parse_words, "ignore"),
    "first_party": Rule(parsers.parse_words, "firstParty"),
    "coverage": Rule(parsers.parse_switch, "coverage"),
    "coverage_ignore": Rule(parsers.parse_words, "coverageIgnore"),
    "trace": Rule(parsers.parse_switch, "trace"),
    "flat_schemas": Rule(parsers.parse_switch),
    "strict": Rule(parsers.parse_switch, "strict"),
    "allowed_origins": Rule(parsers.parse_origins, "allowedOrigins"),
    "http": Rule(parsers.parse_switch, "http"),
    "http_port": Rule(parsers.parse_port, "httpPort"),
    "idle_shutdown_ms": Rule(parsers.parse_milliseconds, "idleShutdownMs"),
    "http_token": Rule(parsers.parse_token, other_variable="RETICLE_VERIFY_TOKEN", private=True),
    "grid": Rule(parsers.parse_url, other_variable="SELENIUM_REMOTE_URL", private=True),
    "capabilities": Rule(parsers.parse_capabilities, private=True),
    "app": Rule(parsers.parse_command),
    "app_log": Rule(parsers.parse_path),
    "app_log_in_project": Rule(parsers.parse_path_in_project, "appLog"),
    "storage_state": Rule(parsers.parse_path),
    "profile": Rule(parsers.parse_path),
    "insecure": Rule(parsers.parse_switch),
    "browser_path": Rule(parsers.parse_program),
    "driver_path": Rule(parsers.parse_program),
}


def is_private_variable(name: str) -> bool:
    """Return whether an environment variable may hold a credential."""
    return name.startswith(SECRET_PREFIX) or any(
        name in (f"RETICLE_{setting.upper()}", rule.other_variable) for setting, rule in RULES.items() if rule.private
    )
