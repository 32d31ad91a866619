"""The editors: where each keeps its MCP servers, and how it wants one written."""

import os
import re
import shutil
import sys
from pathlib import Path
from typing import Any, Dict, List, NamedTuple, Optional, Sequence

from reticle.base.errors import ReticleError
from reticle.base.schema import suggest

_USER_FOLDERS = ("~/", "APPS/", "MSIX/")
_STDIO = {"type": "stdio"}


class Editor(NamedTuple):
    """Where an editor keeps its MCP servers.

    A path starts at the project folder, at the home folder (`~/`) or at the system's folder for apps (`APPS/`).

    `MSIX/` is the copy of that last folder which a packaged Claude on Windows reads in its place.
    """

    name: str
    files: Sequence[str]  # The first that exists is used, else the first whose folder does, else the first.
    programs: Sequence[str]  # One of these on PATH, or one of the `footprints`, shows that the editor is in use.
    footprints: Sequence[str]
    next_step: str
    servers_key: str = "mcpServers"
    env_key: str = "env"
    has_args_key: bool = True  # Else the arguments follow the program in `command`.
    fixed: Dict[str, Any] = {}  # noqa: RUF012
    defaults: Dict[str, Any] = {}  # noqa: RUF012
    project_variable: str = ""  # What the editor replaces with the open folder.
    tells_project: bool = False  # Whether it names the open folder itself, in a variable or as an MCP root.
    reads_comments: bool = True
    expands: str = r"\$\{"  # What it would take for a variable.

    @property
    def has_project_scope(self) -> bool:
        return not self.files[0].startswith(_USER_FOLDERS)

    def config_path(self, project: str) -> Path:
        paths = [_locate(place, project) for place in self.files]
        existing = [path for path in paths if os.path.lexists(str(path))]
        in_a_folder = [path for path in paths if path.parent.is_dir()]
        return (existing or in_a_folder or paths)[0]

    def is_in_use(self, project: str) -> bool:
        places = (_locate(place, project) for place in (*self.files, *self.footprints))
        return any(map(shutil.which, self.programs)) or any(os.path.exists(str(place)) for place in places)

    def check_literal(self, word: str) -> None:
        """Refuse a word that would reach reticle as another one. Editors have no way to escape a variable."""
        found = re.search(self.expands, word) if self.expands and word != self.project_variable else None
        if found:
            message = f"{self.name} would read {found.group()!r} in {word!r} as a variable. Use a name without it."
            raise ReticleError("bad_setting", message)


EDITORS = (
    Editor(
        "claude-code",
        files=[".mcp.json"],
        programs=["claude"],
        footprints=["~/.claude", "~/.claude.json", ".claude"],
        next_step="Start claude here, and approve the server when it asks.",
        fixed=_STDIO,
        tells_project=True,
        reads_comments=False,
    ),
    Editor(
        "claude-desktop",
        files=["MSIX/Claude/claude_desktop_config.json", "APPS/Claude/claude_desktop_config.json"],
        programs=["claude-desktop"],
        footprints=["APPS/Claude", "MSIX/Claude"],
        next_step="Quit Claude Desktop and start it again.",
        expands="",
    ),
    Editor(
        "cursor",
        files=[".cursor/mcp.json"],
        programs=["cursor", "cursor-agent"],
        footprints=["~/.cursor", ".cursor"],
        next_step="Turn reticle on in Cursor's MCP settings.",
        fixed=_STDIO,
        project_variable="${workspaceFolder}",
    ),
    Editor(
        "vscode",
        files=[".vscode/mcp.json"],
        programs=["code", "code-insiders", "codium"],
        footprints=["APPS/Code", "~/.vscode", "~/.vscode-server", ".vscode"],
        next_step='Start reticle from "MCP: List Servers".',
        servers_key="servers",
        fixed=_STDIO,
        project_variable="${workspaceFolder}",
    ),
    Editor(
        "windsurf",
        files=["~/.codeium/windsurf/mcp_config.json", "~/.config/devin/mcp_config.json", "APPS/devin/mcp_config.json"],
        programs=["windsurf"],
        footprints=["~/.codeium/windsurf", "~/.config/devin", "APPS/devin"],
        next_step="Refresh Windsurf's MCP servers.",
    ),
    Editor(
        "gemini",
        files=[".gemini/settings.json"],
        programs=["gemini"],
        footprints=["~/.gemini", ".gemini"],
        next_step="Start gemini here, and trust the folder.",
        tells_project=True,
        expands=r"\$[\w{]",
    ),
    Editor(
        "codex",
        files=[".codex/config.toml"],
        programs=["codex"],
        footprints=["~/.codex", ".codex"],
        next_step="Start codex here, and trust the project.",
        servers_key="mcp_servers",
        defaults={"env_vars": ["DISPLAY", "WAYLAND_DISPLAY", "XAUTHORITY"]},  # Codex passes on only what is named.
        expands="",
    ),
    Editor(
        "opencode",
        files=["opencode.json", "opencode.jsonc"],
        programs=["opencode"],
        footprints=["~/.config/opencode", ".opencode"],
        next_step="Start opencode here.",
        servers_key="mcp",
        env_key="environment",
        has_args_key=False,
        fixed={"type": "local"},
        tells_project=True,
        expands=r"\{(env|file):",
    ),
    Editor(
        "zed",
        files=[".zed/settings.json"],
        programs=["zed", "zeditor"],
        footprints=["~/.config/zed", "APPS/Zed", ".zed"],
        next_step="Open this folder in Zed, and trust it.",
        servers_key="context_servers",
        expands="",
    ),
)


def choose(names: Sequence[str], project: str) -> List[Editor]:
    """Return the editors that are named or, with no names, those in use."""
    known = [editor.name for editor in EDITORS]
    wanted = [word.strip().lower() for name in names for word in name.split(",")]
    for name in wanted:
        if name not in known:
            message = f"--editor is {name!r}.{suggest(name, known)} Use one of: {', '.join(known)}."
            raise ReticleError("bad_usage", message)
    return [editor for editor in EDITORS if (editor.name in wanted if wanted else editor.is_in_use(project))]


def _locate(place: str, project: str) -> Path:
    start, _, rest = place.partition("/")
    if start in ("APPS", "MSIX"):
        packaged = _folder_for_packaged_app("Claude") if start == "MSIX" else None
        return (packaged or _folder_for_apps()) / rest
    return Path(os.path.expanduser("~"), rest) if start == "~" else Path(project, place)


def _folder_for_apps() -> Path:
    """Return the folder where desktop apps keep the user's settings."""
    if sys.platform == "win32":
        return Path(os.environ.get("APPDATA") or os.path.expanduser("~/AppData/Roaming"))
    if sys.platform == "darwin":
        return Path(os.path.expanduser("~/Library/Application Support"))
    return Path(os.environ.get("XDG_CONFIG_HOME") or os.path.expanduser("~/.config"))


def _folder_for_packaged_app(name: str) -> Optional[Path]:
    """Return the folder that an installed MSIX package on Windows sees as the one for apps."""
    local = os.environ.get("LOCALAPPDATA")
    packages = sorted(Path(local, "Packages").glob(f"{name}_*/LocalCache")) if local else []
    return packages[0] / "Roaming" if packages else None
