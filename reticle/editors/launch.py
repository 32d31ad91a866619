"""How an editor is to start reticle. It has neither the shell's folder nor its variables, so all is spelt out."""

import os
import shutil
import sys
import sysconfig
from typing import Dict, List, Mapping, NamedTuple, Optional
from urllib.parse import urlsplit

from reticle.base.errors import ReticleError
from reticle.browser.launch.programs import find_on_path
from reticle.host import home
from reticle.settings import NAMES, Settings, is_private_variable

# By flag. A switch has the value None.
Options = Dict[str, Optional[str]]

_SYSTEM_FOLDERS = ("/usr/bin", "/bin")
_OPPOSITES = {"--headed": "--headless", "--headless": "--headed"}


class Launch(NamedTuple):
    program: str
    project: str
    options: Options
    environment: Dict[str, str]
    takes_value: Mapping[str, bool]  # Every flag of `reticle mcp`.

    def options_in(self, words: List[str]) -> Options:
        """Return the options of an earlier command line that `reticle mcp` knows."""
        found: Options = {}
        rest = iter(words[words.index("mcp") + 1 :] if "mcp" in words else [])
        for word in rest:
            flag, equals, value = word.partition("=")
            if flag in self.takes_value:
                found[flag] = (value if equals else next(rest, "")) if self.takes_value[flag] else None
        return {flag: value for flag, value in found.items() if value != ""}

    def keeping(self, earlier: Options) -> "Launch":
        """Return this launch with the earlier options that are not given anew."""
        overruled = {"--project", *(_OPPOSITES.get(flag) for flag in self.options)}
        kept = {flag: value for flag, value in earlier.items() if flag not in overruled}
        return self._replace(options={**kept, **self.options})

    def arguments(self, project: str) -> List[str]:
        """Return the words after the program. With no `project`, the editor is left to name it."""
        options = {**({"--project": project} if project else {}), **self.options}
        return ["mcp", *(word for pair in options.items() for word in pair if word is not None)]


def plan(settings: Settings, options: Options, takes_value: Mapping[str, bool]) -> Launch:
    """Return how an editor is to start this reticle.

    `options` are those that `reticle init` was given for `reticle mcp`.
    """
    if options.get("--grid") and urlsplit(str(settings.grid)).username:
        raise _exposes("--grid has credentials", "Set SELENIUM_REMOTE_URL in the editor's environment")
    if (options.get("--capabilities") or "").lstrip().startswith("{"):
        raise _exposes("--capabilities may hold credentials", "Put them in a file, and give its path")
    return Launch(_program(), settings.project, options, {**_variables(), **_search_path(settings)}, takes_value)


def _exposes(what: str, way_out: str) -> ReticleError:
    return ReticleError("bad_usage", f"{what}, and an editor's config is often committed. {way_out}.")


def _program() -> str:
    """Return the path of the `reticle` command.

    Links are not resolved: the one that pipx or uv makes outlives an upgrade, and its target may not.
    """
    folders = (os.path.dirname(os.path.abspath(sys.argv[0])), sysconfig.get_path("scripts"))
    found = shutil.which("reticle", path=os.pathsep.join(folders))
    if found is None:
        message = f"there is no reticle command in {folders[1]} for an editor to start. Install the package with pip."
        raise ReticleError("not_installed", message)
    return os.path.abspath(found)


def _variables() -> Dict[str, str]:
    """Return this shell's variables that set a setting, but for those that may hold a credential."""
    names = (f"RETICLE_{name.upper()}" for name in NAMES if name != "project")
    found = {name: os.environ[name] for name in names if os.environ.get(name) and not is_private_variable(name)}
    if os.environ.get(home.VARIABLE):
        found[home.VARIABLE] = home.preferred_state_dir()
    return found


def _search_path(settings: Settings) -> Dict[str, str]:
    """Return a PATH that finds the browser, if the system's folders do not.

    An editor that is started from a desktop may have only the system's folders on its PATH.
    """
    if settings.grid or not os.path.isdir(_SYSTEM_FOLDERS[0]):
        return {}
    folders = {os.path.dirname(os.path.abspath(program)) for program in find_on_path(settings) if program}
    unusual = [folder for folder in os.get_exec_path() if os.path.abspath(folder) in folders - set(_SYSTEM_FOLDERS)]
    path = dict.fromkeys([*map(os.path.abspath, unusual), *_SYSTEM_FOLDERS])
    return {"PATH": os.pathsep.join(path)} if unusual else {}
