"""`reticle init`: register `reticle mcp` with editors. One config that cannot be edited does not hold up the others."""

import functools
import os
import sys
from pathlib import Path
from typing import Callable, List, Sequence

from reticle.base.errors import ReticleError
from reticle.cli import usage
from reticle.cli.invocation import Invocation
from reticle.editors import entry, hooks, known, launch, portable, skill
from reticle.editors.config import Config
from reticle.settings import FILE_NAME, file_in_use

_ADVICE = "`reticle doctor` checks that a browser starts."


def run(invocation: Invocation) -> int:
    settings, dry_run = invocation.settings(), invocation.arguments["--dry-run"]
    if settings.project == os.path.realpath(os.path.expanduser("~")) and not invocation.arguments["--project"]:
        # There, a project's config is the editor's own, and every project's tools would reach all of the user's files.
        raise ReticleError("bad_usage", "this is your home folder. Run `reticle init` in a project, or give --project.")
    editors = known.choose(invocation.arguments["--editor"], settings.project)
    if not editors and not invocation.arguments["--skill"]:
        names = ", ".join(editor.name for editor in known.EDITORS)
        raise ReticleError("no_editor", f"found no editor. Name one with --editor: {names}.")
    takes_value = usage.takes_value("mcp")
    given = {flag: invocation.arguments.get(flag) for flag in takes_value if flag != "--project"}
    options = {flag: value if takes_value[flag] else None for flag, value in given.items() if value}
    planned = launch.plan(settings, options, takes_value)
    succeeded = [_register(editor, planned, dry_run) for editor in editors]
    if invocation.arguments["--skill"]:
        succeeded += [_write_skill(settings.project, place, dry_run) for place in skill.places(editors)]
        if not portable.is_on_path(planned):
            print(f"  The skill runs `reticle`, so the agent's shell needs {os.path.dirname(planned.program)} on PATH.")
    if invocation.arguments["--gate"]:
        succeeded += _install_gate(editors, planned, dry_run)
    if any(succeeded):
        print("Nothing was written." if dry_run else _ADVICE)
    return usage.EXIT_YES if all(succeeded) else usage.EXIT_ERROR


def _register(editor: known.Editor, planned: launch.Launch, dry_run: bool) -> bool:
    try:
        config = Config(editor.config_path(planned.project))
        notes = entry.register(editor, config, planned)
        if config.is_changed and not dry_run:
            config.save()
            notes.append(editor.next_step)
    except ReticleError as error:
        print(f"{editor.name}: left as it is: {error.message}", file=sys.stderr)
        return False
    outcome = "left as it is:" if entry.is_wrapped(editor, config) else _outcome(config, dry_run)
    link = f" (a link to {config.target})" if config.path.is_symlink() else ""
    print(f"{editor.name}: {outcome} {config.path}{link}")
    for note in notes:
        print(f"  {note}")
    if config.is_changed and dry_run:
        print(config.diff())
    return True


def _install_gate(editors: Sequence[known.Editor], planned: launch.Launch, dry_run: bool) -> List[bool]:
    hooked = {editor.name: hooks.STOP_HOOKS[editor.name] for editor in editors if editor.name in hooks.STOP_HOOKS}
    if not hooked:
        print(f"gate: only these editors have a stop hook: {', '.join(hooks.STOP_HOOKS)}.", file=sys.stderr)
        return [False]

    def with_coverage() -> Config:
        config = Config(Path(file_in_use(planned.project)[0] or Path(planned.project, FILE_NAME)))
        config.put(["coverage"], True)
        return config

    succeeded = [
        _edit(f"{name} gate", functools.partial(hooks.install, hook, planned), dry_run, hook.next_step)
        for name, hook in hooked.items()
    ]
    advice = "Start the dev server as `reticle run -- COMMAND`, so that its lines are measured too."
    return [*succeeded, _edit("coverage", with_coverage, dry_run, advice)]


def _edit(name: str, edited: Callable[[], Config], dry_run: bool, next_step: str) -> bool:
    try:
        config = edited()
        if config.is_changed and not dry_run:
            config.save()
    except ReticleError as error:
        print(f"{name}: left as it is: {error.message}", file=sys.stderr)
        return False
    print(f"{name}: {_outcome(config, dry_run)} {config.path}")
    if config.is_changed and (dry_run or next_step):
        print(config.diff() if dry_run else f"  {next_step}")
    return True


def _write_skill(project: str, place: str, dry_run: bool) -> bool:
    try:
        is_changed = skill.write(project, place, dry_run)
    except ReticleError as error:
        print(f"skill: left as it is: {error.message}", file=sys.stderr)
        return False
    outcome = "nothing to change in"
    if is_changed:
        outcome = "would write" if dry_run else "wrote"
    print(f"skill: {outcome} {os.path.join(project, place)}")
    return True


def _outcome(config: Config, dry_run: bool) -> str:
    if not config.is_changed:
        return "nothing to change in"
    verb = "update" if config.exists else "create"
    return f"would {verb}" if dry_run else f"{verb}d"
