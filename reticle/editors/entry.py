"""reticle's entry in a config. Only how it is started is ours to set; what else the user put in it stays."""

import os
import re
import shlex
from typing import Any, Dict, Iterator, List, Set

from reticle.base.errors import ReticleError
from reticle.base.schema import Json
from reticle.editors import portable
from reticle.editors.config import Config
from reticle.editors.known import Editor
from reticle.editors.launch import Launch

NAME = "reticle"
_NODE_PACKAGE = "@reticlehq/"
_SHELL = re.compile(r"(^|[/\\])((ba|z|da|k|c|tc)?sh|fish|nu|cmd|powershell|pwsh|wsl)(\.exe)?(\s+[-/]|$)", re.IGNORECASE)
_REMOTE_KEYS = {"url", "httpUrl", "serverUrl"}


def command_line(editor: Editor, config: Config) -> List[str]:
    """Return the words that start reticle now, if it has an entry."""
    return _words(_servers(editor, config).get(NAME))


def is_wrapped(editor: Editor, config: Config) -> bool:
    """Return whether a shell starts it. Such a command may also set variables or activate an environment."""
    words = command_line(editor, config)
    return any(_SHELL.search(word) for word in words[: 2 if words and words[0].endswith("env") else 1])


def register(editor: Editor, config: Config, launch: Launch) -> List[str]:
    """Make or update the entry, and return what the user should know about that."""
    before = command_line(editor, config)
    earlier, notes = launch.options_in(before), []
    if not editor.has_project_scope and earlier.get("--project", launch.project) != launch.project:
        notes.append(f"It has one entry for all projects, which was for {earlier['--project']}.")
        earlier = {}
    planned = launch.keeping(earlier)
    obstacle = portable.obstacle(editor, planned)
    launch = planned if obstacle else portable.form_of(planned)
    after = [launch.program, *launch.arguments(editor.project_variable or (launch.project if obstacle else ""))]
    for word in (*after, *launch.environment.values()):
        _check_text(word)
        editor.check_literal(word)
    if is_wrapped(editor, config):
        wanted = " ".join(map(shlex.quote, after))
        return [f"Its command is wrapped in a shell. To start this reticle, have the shell run: {wanted}"]
    start = {"command": after[0], "args": after[1:]} if editor.has_args_key else {"command": after}
    _write(editor, config, {**editor.fixed, **start}, launch.environment)
    if not obstacle:
        notes += _portable_notes(_servers(editor, config)[NAME].get(editor.env_key), planned.environment)
    elif editor.has_project_scope:
        notes.append(f"It has this machine's paths, as {obstacle}. Do not commit it.")
    return [*notes, *_losses(before, after), *_obstacles(editor, config)]


def _write(editor: Editor, config: Config, ours: Json, variables: Dict[str, str]) -> None:
    old, path = _servers(editor, config).get(NAME), (editor.servers_key, NAME)
    if not isinstance(old, dict) or _REMOTE_KEYS & set(old):
        config.put(path, {**ours, **editor.defaults, **({editor.env_key: variables} if variables else {})})
        return
    for key, value in {**ours, **{key: value for key, value in editor.defaults.items() if key not in old}}.items():
        config.put((*path, key), value)
    if isinstance(old.get(editor.env_key), dict):
        for name, value in variables.items():
            if name != "PATH" or name not in old[editor.env_key]:  # The user's PATH may do more than find a browser.
                config.put((*path, editor.env_key, name), value)
    elif variables:
        config.put((*path, editor.env_key), variables)


def _portable_notes(kept: Any, unwritten: Dict[str, str]) -> Iterator[str]:
    kept = kept if isinstance(kept, dict) else {}
    local = sorted(name for name, value in kept.items() if os.path.isabs(str(value)))
    if local:
        yield f"It starts reticle from the PATH. Before you commit it, take out these variables: {', '.join(local)}."
    else:
        yield "It starts reticle from the PATH and has no path of this machine, so a team can commit it."
    missing = sorted(set(unwritten) - set(kept))
    if missing:
        yield f"It leaves out your shell's {', '.join(missing)}. Start the editor from this shell if it needs that."


def _losses(before: List[str], after: List[str]) -> Iterator[str]:
    if before and before[0] != after[0]:
        yield f"It started {before[0]} before."
    dropped = _flags(before) - _flags(after)
    if dropped:
        yield f"These options are dropped: {', '.join(sorted(dropped))}."


def _obstacles(editor: Editor, config: Config) -> Iterator[str]:
    servers = _servers(editor, config)
    if servers[NAME].get("enabled") is False or servers[NAME].get("disabled") is True:
        yield "The entry is switched off in that file."
    for name, other in servers.items():
        if name != NAME and any(_NODE_PACKAGE in word for word in _words(other)):
            yield f"{name!r} starts Reticle for Node, which takes port 4400 too. Remove it, or give --port."
    if not editor.reads_comments and not config.is_strict_json:
        yield f"The file has comments or trailing commas, which {editor.name} cannot read. Take them out."
    if not config.is_plain_utf8:
        yield "The file has a BOM or is not UTF-8, which some editors cannot read. If so, save it as plain UTF-8."


def _servers(editor: Editor, config: Config) -> Json:
    servers = config.value.get(editor.servers_key)
    if servers is not None and not isinstance(servers, dict):
        raise config.fault(f'must have servers by name in "{editor.servers_key}". Correct it there.')
    return servers or {}


def _words(entry: Any) -> List[str]:
    """Return an entry's command line.

    Editors write a command as a string with `args`, as a list, or as an object with `path` and `args`.
    """
    if not isinstance(entry, dict):
        return []
    command = entry.get("command", entry.get("path"))
    if isinstance(command, dict):
        return _words(command)
    parts = (part if isinstance(part, list) else [part] for part in (command, entry.get("args")))
    return [str(word) for part in parts for word in part if word is not None]


def _flags(words: List[str]) -> Set[str]:
    """Return the flags after `mcp`. What comes before it is for a launcher, such as npx."""
    ours = words[words.index("mcp") :] if "mcp" in words else []
    return {word.partition("=")[0] for word in ours if word.startswith("--")}


def _check_text(word: str) -> None:
    try:
        word.encode()
    except UnicodeEncodeError:
        message = f"{word!r} is not text in this locale, so no config can hold it. Set LC_ALL=C.UTF-8, or rename it."
        raise ReticleError("bad_setting", message) from None
