"""Resolves settings. Each comes from its flag, else from RETICLE_<NAME>, else from .reticle.json."""

import os
from typing import Any, Dict, Mapping, Optional, Tuple

from reticle.base.errors import ReticleError
from reticle.files.jsonfile import read_json
from reticle.settings.fields import DEFAULT_PORT, Settings
from reticle.settings.rules import RULES, SECRET_PREFIX, is_private_variable

FILE_NAME = ".reticle.json"
_TRAVELLING_VARIABLES = ("PATH", "DISPLAY", "WAYLAND_DISPLAY", "XAUTHORITY")

# Values from the command line, by the name of the setting. None is a flag that was not given.
Flags = Mapping[str, Any]


def load(flags: Flags, environ: Mapping[str, str], editor_root: Optional[str] = None) -> Settings:
    """Resolve every setting, or raise a ReticleError that names the bad value and where it came from."""
    sources = _Sources(flags, environ, editor_root)
    sources.file()  # A broken file is reported even if nothing is taken from it.
    values = {name: sources.value(name) for name in RULES}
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
    return bool(getattr(Settings, switch) if value is None else value)


def named_project(flags: Flags, environ: Mapping[str, str]) -> Optional[str]:
    """Return the project folder if the user or the editor's environment names one."""
    return flags.get("project") or environ.get("RETICLE_PROJECT") or environ.get("CLAUDE_PROJECT_DIR") or None


def file_in_use(project: str) -> Tuple[Optional[str], Tuple[str, ...]]:
    """Return the path of a project's settings file, if it has one, and the keys in it that set nothing."""
    path, content = _nearest_file(project)
    read = {rule.file_key for rule in RULES.values()}
    return None if path == FILE_NAME else path, tuple(key for key in content if key not in read)


class _Sources:
    def __init__(self, flags: Flags, environ: Mapping[str, str], editor_root: Optional[str]) -> None:
        self._flags = flags
        self._environ = environ
        self._file: Optional[Tuple[str, Dict[str, Any]]] = None
        self.project = _project_folder(named_project(flags, environ) or editor_root or os.curdir)

    def file(self) -> Tuple[str, Dict[str, Any]]:
        if self._file is None:
            self._file = _nearest_file(self.project)
        return self._file

    def value(self, name: str) -> Any:
        origin, raw = self._find(name)
        if raw is None:
            return None
        rule = RULES[name]
        try:
            return rule.parse(raw, self.project)
        except ValueError as wanted:
            shown = "not usable" if rule.private else repr(raw)[:80]
            raise ReticleError("bad_setting", f"{origin} is {shown}. It must be {wanted}.") from None

    def _find(self, name: str) -> Tuple[str, Any]:
        rule = RULES[name]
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


def _nearest_file(folder: str) -> Tuple[str, Dict[str, Any]]:
    while not os.path.exists(os.path.join(folder, FILE_NAME)):
        if folder == os.path.dirname(folder):
            return FILE_NAME, {}
        folder = os.path.dirname(folder)
    path = os.path.join(folder, FILE_NAME)
    content = read_json(path)
    if not isinstance(content, dict):
        raise ReticleError("bad_file", f'{path} must hold a JSON object, such as {{"port": 4400}}.')
    return path, content
