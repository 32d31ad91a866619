"""Adds `reticle gate` to an editor's stop hooks, beside the user's own."""

import re
import shlex
from pathlib import Path
from typing import Any, List, NamedTuple, Optional, Sequence, Union

from reticle.base.schema import Json
from reticle.editors import portable
from reticle.editors.config import Config
from reticle.editors.launch import Launch
from reticle.host import home

_OURS = re.compile(r"\breticle(?:\.exe)?['\"]? gate\b")
_PLAIN = re.compile(rf"(?:env '?{home.VARIABLE}=.*? )?(?:'[^']*'|\S+) gate")


class _Found(NamedTuple):
    path: List[Union[str, int]]
    command: str


class StopHook(NamedTuple):
    file: str
    event: str
    options: Json
    is_grouped: bool = True  # Whether each entry of the event holds a list of hooks.
    fixed: Json = {}  # noqa: RUF012
    next_step: str = ""


STOP_HOOKS = {
    "claude-code": StopHook(".claude/settings.json", "Stop", {"timeout": 20}),
    "codex": StopHook(".codex/hooks.json", "Stop", {"timeout": 20}, next_step="Trust it with /hooks in codex."),
    "gemini": StopHook(".gemini/settings.json", "AfterAgent", {"timeout": 20_000}),
    "cursor": StopHook(".cursor/hooks.json", "stop", {"loop_limit": 3}, is_grouped=False, fixed={"version": 1}),
}


def install(hook: StopHook, launch: Launch) -> Config:
    """Return the editor's config with the gate in it, not yet saved."""
    config, command = Config(Path(launch.project, hook.file)), _command(launch)
    events = config.value.get("hooks", {})
    entries = events.get(hook.event, []) if isinstance(events, dict) else None
    if not isinstance(entries, list):
        raise config.fault(f'must have a list under "hooks" and "{hook.event}". Correct it there.')
    for name in hook.fixed.keys() - config.value.keys():
        config.put([name], hook.fixed[name])
    ours = _find_ours(entries, ["hooks", hook.event])
    entry = {"command": command, **hook.options}
    entry = {"hooks": [{"type": "command", **entry}]} if hook.is_grouped else entry
    if ours is None and entries:
        config.put(["hooks", hook.event, len(entries)], entry)
    elif ours is None:
        config.put(["hooks", hook.event], [entry])
    elif _PLAIN.fullmatch(ours.command):  # One with more in it is the user's.
        config.put([*ours.path, "command"], command)
    return config


def _command(launch: Launch) -> str:
    """Return the hook's command. An editor runs it in a shell, without the variables that it gives the server."""
    if portable.is_on_path(launch):
        return f"{portable.COMMAND} gate"
    state = launch.environment.get(home.VARIABLE)
    words = [*(["env", f"{home.VARIABLE}={state}"] if state else []), launch.program, "gate"]
    return " ".join(map(shlex.quote, words))


def _find_ours(entries: Any, path: Sequence[Union[str, int]]) -> Optional[_Found]:
    for index, entry in enumerate(entries if isinstance(entries, list) else ()):
        if isinstance(entry, dict) and _OURS.search(str(entry.get("command"))):
            return _Found([*path, index], entry["command"])
        found = _find_ours(entry.get("hooks"), [*path, index, "hooks"]) if isinstance(entry, dict) else None
        if found:
            return found
    return None
