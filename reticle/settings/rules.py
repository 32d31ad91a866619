"""How each setting is parsed, and where it may come from.

.reticle.json arrives with a cloned repository, so it sets only what has a `file_key` here.
"""

from typing import Any, Callable

from reticle.base.struct import Struct
from reticle.settings import parsers

SECRET_PREFIX = "RETICLE_SECRET_"


class Rule(Struct):
    parse: Callable[[Any, str], Any]
    file_key: str = ""
    other_variable: str = ""
    private: bool = False  # The value may hold a credential, so an error does not show it.


RULES = {
    "port": Rule(parse=parsers.parse_port, file_key="port"),
    "drive": Rule(parse=parsers.parse_page_url, file_key="drive"),
    "headless": Rule(parse=parsers.parse_switch, file_key="headless"),
    "browser": Rule(parse=parsers.parse_browser, file_key="browser"),
    "viewport": Rule(parse=parsers.parse_viewport, file_key="viewport"),
    "ignore": Rule(parse=parsers.parse_words, file_key="ignore"),
    "first_party": Rule(parse=parsers.parse_words, file_key="firstParty"),
    "coverage": Rule(parse=parsers.parse_switch, file_key="coverage"),
    "coverage_ignore": Rule(parse=parsers.parse_words, file_key="coverageIgnore"),
    "trace": Rule(parse=parsers.parse_switch, file_key="trace"),
    "flat_schemas": Rule(parse=parsers.parse_switch),
    "strict": Rule(parse=parsers.parse_switch, file_key="strict"),
    "allowed_origins": Rule(parse=parsers.parse_origins, file_key="allowedOrigins"),
    "http": Rule(parse=parsers.parse_switch, file_key="http"),
    "http_port": Rule(parse=parsers.parse_port, file_key="httpPort"),
    "idle_shutdown_ms": Rule(parse=parsers.parse_milliseconds, file_key="idleShutdownMs"),
    "http_token": Rule(parse=parsers.parse_token, other_variable="RETICLE_VERIFY_TOKEN", private=True),
    "grid": Rule(parse=parsers.parse_url, other_variable="SELENIUM_REMOTE_URL", private=True),
    "capabilities": Rule(parse=parsers.parse_capabilities, private=True),
    "app": Rule(parse=parsers.parse_command),
    "app_log": Rule(parse=parsers.parse_path),
    "app_log_in_project": Rule(parse=parsers.parse_path_in_project, file_key="appLog"),
    "storage_state": Rule(parse=parsers.parse_path),
    "profile": Rule(parse=parsers.parse_path),
    "insecure": Rule(parse=parsers.parse_switch),
    "browser_path": Rule(parse=parsers.parse_program),
    "driver_path": Rule(parse=parsers.parse_program),
}


def is_private_variable(name: str) -> bool:
    """Return whether an environment variable may hold a credential."""
    return name.startswith(SECRET_PREFIX) or any(
        name in (f"RETICLE_{setting.upper()}", rule.other_variable) for setting, rule in RULES.items() if rule.private
    )
