"""Every setting with its default, and the form in which settings travel to a daemon."""

from typing import Any, Dict, Mapping, Optional, Tuple

from reticle.base.struct import Struct

DEFAULT_PORT = 4400


class Settings(Struct):
    project: str
    port: int = DEFAULT_PORT
    drive: Optional[str] = None
    headless: bool = True
    browser: str = "chrome"
    grid: Optional[str] = None
    capabilities: Dict[str, Any] = {}  # noqa: RUF012
    storage_state: Optional[str] = None
    profile: Optional[str] = None
    viewport: Optional[Tuple[int, int]] = None
    insecure: bool = False
    browser_path: Optional[str] = None
    driver_path: Optional[str] = None
    ignore: Tuple[str, ...] = ()
    first_party: Tuple[str, ...] = ()
    strict: bool = False
    allowed_origins: Tuple[str, ...] = ()
    http: bool = False
    http_port: int = 7331
    http_token: Optional[str] = None
    idle_shutdown_ms: int = 30 * 60 * 1000
    coverage: bool = False
    coverage_ignore: Tuple[str, ...] = ()
    trace: bool = True
    flat_schemas: bool = False
    app: Optional[str] = None
    app_log: Optional[str] = None
    app_log_in_project: Optional[str] = None  # The one that the settings file names.
    app_environment: Dict[str, str] = {}  # noqa: RUF012
    secrets: Dict[str, str] = {}  # noqa: RUF012
    environment: Dict[str, str] = {}  # noqa: RUF012

    def opening_nothing(self) -> "Settings":
        """Return settings that open neither --drive's page nor the verify port, for a client that takes a lease."""
        return self.replace(drive=None, http=False)


NAMES = tuple(Settings.__annotations__)


def to_wire(settings: Settings) -> Dict[str, Any]:
    return {name: getattr(settings, name) for name in NAMES}


def from_wire(fields: Mapping[str, Any]) -> Settings:
    """Rebuild settings that travelled as JSON. Fields that only another version knows are dropped."""
    known: Dict[str, Any] = {name: fields[name] for name in NAMES if name in fields}
    known.update({name: tuple(value) for name, value in known.items() if isinstance(value, list)})
    return Settings(**known)
