"""What one connection asks for. A setting comes from its flag, else RETICLE_<NAME>, else .reticle.json.

The file arrives with a cloned repository, so it sets only what `_RULES` gives a key for.
"""

import os
import re
from pathlib import Path
from typing import Any, Callable, Dict, Mapping, NamedTuple, Optional, Tuple

from reticle.base.errors import ReticleError
from reticle.files.jsonfile import parse_json, read_json

FILE_NAME = ".reticle.json"
DEFAULT_PORT = 4400
SECRET_PREFIX = "RETICLE_SECRET_"

_BROWSERS = {"chrome": "chrome", "chromium": "chrome", "firefox": "firefox", "edge": "edge"}
_SWITCHES = {"1": True, "true": True, "yes": True, "on": True, "0": False, "false": False, "no": False, "off": False}
_TRAVELLING_VARIABLES = ("PATH", "DISPLAY", "WAYLAND_DISPLAY", "XAUTHORITY")

# Values from the command line, by the name of the setting. None is a flag that was not given.
Flags = Mapping[str, Any]


class Settings(NamedTuple):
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
        """For a client that takes a lease: joining with these opens neither --drive's page nor the verify port."""
        return self._replace(drive=None, http=False)


def to_wire(settings: Settings) -> Dict[str, Any]:
    return dict(settings._asdict())


def from_wire(fields: Mapping[str, Any]) -> Settings:
    """Rebuild settings that travelled as JSON. Fields that only another version knows are dropped."""
    known: Dict[str, Any] = {name: fields[name] for name in Settings._fields if name in fields}
    known.update({name: tuple(value) for name, value in known.items() if isinstance(value, list)})
    return Settings(**known)


def load(flags: Flags, environ: Mapping[str, str], editor_root: Optional[str] = None) -> Settings:
    """Resolve every setting, or raise a ReticleError that names the bad value and where it came from."""
    sources = _Sources(flags, environ, editor_root)
    sources.file()  # A broken file is reported even if nothing is taken from it.
    values = {name: sources.value(name) for name in _RULES}
    return Settings(
        project=sources.project,
        secrets={name: value for name, value in environ.items() if name.startswith(SECRET_PREFIX)},
        environment={name: environ[name] for name in environ if name in _TRAVELLING_VARIABLES or name[:3] == "SE_"},
        app_environment={name: environ[name] for name in environ if values["app"] and not is_private_variable(name)},
        **{name: value for name, value in values.items() if value is not None},
    )


def load_port(flags: Flags, environ: Mapping[str, str]) -> int:
    """Resolve the port alone, for work that a fault in another setting should not stop."""
    return int(_Sources(flags, environ, None).value("port") or DEFAULT_PORT)


def is_on(switch: str, flags: Flags, environ: Mapping[str, str]) -> bool:
    """Resolve one switch, for work that a fault in the settings must not stop."""
    try:
        value = _Sources(flags, environ, None).value(switch)
    except ReticleError:
        value = None
    return bool(Settings._field_defaults[switch] if value is None else value)


def named_project(flags: Flags, environ: Mapping[str, str]) -> Optional[str]:
    """Return the project folder if the user or the editor's environment names one."""
    return flags.get("project") or environ.get("RETICLE_PROJECT") or environ.get("CLAUDE_PROJECT_DIR") or None


def file_in_use(project: str) -> Tuple[Optional[str], Tuple[str, ...]]:
    """Return the path of a project's settings file, if it has one, and the keys in it that set nothing."""
    path, content = _nearest_file(Path(project))
    read = {rule.file_key for rule in _RULES.values()}
    return None if path == FILE_NAME else path, tuple(key for key in content if key not in read)


def is_private_variable(name: str) -> bool:
    return name.startswith(SECRET_PREFIX) or any(
        name in (f"RETICLE_{setting.upper()}", rule.other_variable) for setting, rule in _RULES.items() if rule.private
    )


class _Sources:
    def __init__(self, flags: Flags, environ: Mapping[str, str], editor_root: Optional[str]) -> None:
        self._flags = flags
        self._environ = environ
        self._file: Optional[Tuple[str, Dict[str, Any]]] = None
        self.project = _project_folder(named_project(flags, environ) or editor_root or os.curdir)

    def file(self) -> Tuple[str, Dict[str, Any]]:
        if self._file is None:
            self._file = _nearest_file(Path(self.project))
        return self._file

    def value(self, name: str) -> Any:
        origin, raw = self._find(name)
        if raw is None:
            return None
        rule = _RULES[name]
        try:
            return rule.parse(raw, self.project)
        except ValueError as wanted:
            shown = "not usable" if rule.private else repr(raw)[:80]
            raise ReticleError("bad_setting", f"{origin} is {shown}. It must be {wanted}.") from None

    def _find(self, name: str) -> Tuple[str, Any]:
        rule = _RULES[name]
        if self._flags.get(name) is not None:
            return "--" + name.replace("_", "-"), self._flags[name]
        for variable in (f"RETICLE_{name.upper()}", rule.other_variable):
            if self._environ.get(variable, "").strip():
                return variable, self._environ[variable].strip()
        if not rule.file_key:
            return name, None
        path, content = self.file()
        return f'"{rule.file_key}" in {path}', content.get(rule.file_key)


def _project_folder(given: str) -> str:
    folder = os.path.expanduser(given)
    try:
        if os.path.isdir(folder):
            return os.path.realpath(folder)
    except OSError:  # The working directory was deleted.
        pass
    raise ReticleError("bad_setting", f"the project folder {given!r} is not a folder. Give one with --project DIR.")


def _nearest_file(project: Path) -> Tuple[str, Dict[str, Any]]:
    for folder in (project, *project.parents):
        path = str(folder / FILE_NAME)
        if os.path.exists(path):
            content = read_json(path)
            if not isinstance(content, dict):
                raise ReticleError("bad_file", f'{path} must hold a JSON object, such as {{"port": 4400}}.')
            return path, content
    return FILE_NAME, {}


# A parser takes the raw value and the project folder. Its ValueError says what the value must be.


def _whole_number(raw: Any, lowest: int, highest: int, wanted: str) -> int:
    digits = re.fullmatch(r"\s*([0-9]{1,15})(\.0*)?\s*", str(raw))
    if not digits or not lowest <= int(digits.group(1)) <= highest:
        raise ValueError(wanted)
    return int(digits.group(1))


def _port(raw: Any, _project: str) -> int:
    return _whole_number(raw, 1, 65535, "a port number from 1 to 65535")


def _milliseconds(raw: Any, _project: str) -> int:
    return _whole_number(raw, 0, 10**12, "a whole number of milliseconds, or 0 for never")


def _choice(raw: Any, choices: Mapping[str, Any], wanted: str) -> Any:
    try:
        return choices[str(raw).strip().lower()]
    except KeyError:
        raise ValueError(wanted) from None


def _switch(raw: Any, _project: str) -> Any:
    return _choice(raw, _SWITCHES, "true or false")


def _browser(raw: Any, _project: str) -> Any:
    return _choice(raw, _BROWSERS, "chrome, firefox or edge")


def _url(raw: Any, _project: str) -> str:
    url = str(raw).strip()
    if re.match(r"([\w.-]+|\[[0-9a-f:]+\]):[0-9]+(/|$)", url):
        url = f"http://{url}"
    if not re.match(r"https?://[^\s/]", url, re.IGNORECASE):
        raise ValueError("an http or https URL, such as http://localhost:3000")
    return url


def _page_url(raw: Any, project: str) -> str:
    return "about:blank" if raw == "about:blank" else _url(raw, project)


def _viewport(raw: Any, _project: str) -> Tuple[int, int]:
    wanted = "WIDTHxHEIGHT in pixels, such as 1280x720"
    if isinstance(raw, dict):
        raw = [raw.get("width"), raw.get("height")]
    sides = raw if isinstance(raw, list) else re.split("[xX\u00d7,]", str(raw))
    if len(sides) != 2:
        raise ValueError(wanted)
    return _whole_number(sides[0], 1, 10000, wanted), _whole_number(sides[1], 1, 10000, wanted)


def _words(raw: Any, _project: str) -> Tuple[str, ...]:
    words = raw.split(",") if isinstance(raw, str) else raw
    if not isinstance(words, list) or not all(isinstance(word, str) for word in words):
        raise ValueError("a list of strings")
    return tuple(word.strip() for word in words if word.strip())


def _origins(raw: Any, project: str) -> Tuple[str, ...]:
    origins = tuple(word.rstrip("/").lower() for word in _words(raw, project))
    if not all(re.fullmatch(r"https?://[^\s/*]+", origin) for origin in origins):
        raise ValueError("a list of origins, such as https://app.example.test:8443")
    return origins


def _path(raw: Any, project: str) -> str:
    return os.path.abspath(os.path.join(project, os.path.expanduser(raw)))


def _path_in_project(raw: Any, project: str) -> str:
    path = os.path.join(project, raw) if isinstance(raw, str) and "\0" not in raw else ""
    if not path or not os.path.realpath(path).startswith(os.path.join(project, "")):
        raise ValueError("the path of a file inside the project folder. --app-log takes any")
    return os.path.normpath(path)


def _command(raw: Any, _project: str) -> str:
    if not raw.strip():
        raise ValueError('a shell command, such as "npm run dev"')
    return str(raw)


def _program(raw: Any, project: str) -> str:
    """A bare name is left for PATH to resolve, so that it cannot mean a file in the repository."""
    return _path(raw, project) if os.path.dirname(raw) else str(raw)


def _token(raw: Any, _project: str) -> str:
    if not re.fullmatch(r"[!-~]+", raw):
        raise ValueError("printable ASCII without spaces")
    return str(raw)


def _capabilities(raw: Any, project: str) -> Dict[str, Any]:
    inline = raw.lstrip().startswith(("{", "["))
    value = parse_json(os.fsencode(raw), "--capabilities") if inline else read_json(_path(raw, project))
    if not isinstance(value, dict):
        raise ValueError("a JSON object, or the path of a file that holds one")  # noqa: TRY004
    return value


class _Rule(NamedTuple):
    parse: Callable[[Any, str], Any]
    file_key: str = ""
    other_variable: str = ""
    private: bool = False  # The value may hold a credential, so an error does not show it.


_RULES = {
    "port": _Rule(_port, "port"),
    "drive": _Rule(_page_url, "drive"),
    "headless": _Rule(_switch, "headless"),
    "browser": _Rule(_browser, "browser"),
    "viewport": _Rule(_viewport, "viewport"),
    "ignore": _Rule(_words, "ignore"),
    "first_party": _Rule(_words, "firstParty"),
    "coverage": _Rule(_switch, "coverage"),
    "coverage_ignore": _Rule(_words, "coverageIgnore"),
    "trace": _Rule(_switch, "trace"),
    "flat_schemas": _Rule(_switch),
    "strict": _Rule(_switch, "strict"),
    "allowed_origins": _Rule(_origins, "allowedOrigins"),
    "http": _Rule(_switch, "http"),
    "http_port": _Rule(_port, "httpPort"),
    "idle_shutdown_ms": _Rule(_milliseconds, "idleShutdownMs"),
    "http_token": _Rule(_token, other_variable="RETICLE_VERIFY_TOKEN", private=True),
    "grid": _Rule(_url, other_variable="SELENIUM_REMOTE_URL", private=True),
    "capabilities": _Rule(_capabilities, private=True),
    "app": _Rule(_command),
    "app_log": _Rule(_path),
    "app_log_in_project": _Rule(_path_in_project, "appLog"),
    "storage_state": _Rule(_path),
    "profile": _Rule(_path),
    "insecure": _Rule(_switch),
    "browser_path": _Rule(_program),
    "driver_path": _Rule(_program),
}
