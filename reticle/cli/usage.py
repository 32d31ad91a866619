"""The command line, as docopt reads it and `reticle help` prints it."""

import re
from typing import Dict, List, Optional, Set

TEXT = """\
reticle: lets a coding agent prove that its change to a web app works.

Usage:
  reticle mcp [--drive URL] [--http] [--http-port N] [--http-token T] [options]
  reticle serve [--foreground] [--drive URL] [--http] [--http-port N] [--http-token T] [options]
  reticle restart [--drive URL] [--http] [--http-port N] [--http-token T] [options]
  reticle status [--json] [options]
  reticle stop [--quiet] [options]
  reticle call TOOL [JSON] [--drive URL] [options]
  reticle verify URL [FLOW...] [--parallel N] [--junit FILE] [--report FILE] [--json] [--timeout MS] [options]
  reticle proof [--base REV] [--report FILE] [--json] [options]
  reticle gate [options]
  reticle run [--project DIR] [--coverage] [--no-trace] [--] COMMAND...
  reticle init [--editor NAME]... [--skill] [--gate] [--dry-run] [--drive URL] [options]
  reticle pair [options]
  reticle doctor [--drive URL] [options]
  reticle version
  reticle help

Commands:
  mcp      The stdio server that an editor launches.
  serve    Start the daemon by hand. `restart` stops it first.
  status   Say whether the daemon runs.
  stop     End the daemon and its browsers.
  call     Call one tool, such as snapshot, and print its result. JSON holds the arguments; - reads them from stdin.
  verify   Replay saved flows in fresh contexts, with no editor.
  proof    Say whether the change is proved, as Markdown for a pull request.
  gate     An editor's stop hook: keep its agent at work until the change is proved.
  run      Run your dev server as usual, and let verdicts read its output.
  init     Register `reticle mcp` with your editors.
  pair     Print the script tag that connects your own tab to this project.
  doctor   Try each step that a real call takes, and say what to fix.

General options:
  --port N               The daemon's port (4400 unless set).
  --project DIR          The project folder (the working directory unless set).
  --strict               Give no for every refused write that a claim does not name.
  --coverage             Measure which lines run, for reticle_coverage.
  --flat-schemas         List object arguments as strings of JSON, for a model that leaves them empty.
  -h, --help             Show this text.
  --version              Show the version.

Browser options:
  --drive URL            Open this page in a browser that reticle drives.
  --headless             Show no window (the default).
  --headed               Show the window.
  --browser NAME         chrome, firefox or edge.
  --grid URL             Use a browser on this Selenium Grid.
  --capabilities JSON    More WebDriver capabilities, as JSON or in a file.
  --storage-state FILE   Start with these cookies and this storage (Playwright's format).
  --profile DIR          Keep the browser's profile here between runs.
  --viewport WxH         The size of the page, such as 1280x720.
  --insecure             Accept a self-signed certificate.

The app's server:
  --app COMMAND          Start it with this shell command, unless its URL answers.
  --no-trace             Do not load the tracer into it.
  --app-log FILE         Follow this log of its output.

Command options:
  --http                 Open the verify port.
  --http-port N          Its number (7331 unless set).
  --http-token T         Its token (the daemon's own unless set).
  --foreground           Stay in this terminal.
  --json                 Print JSON.
  --quiet                Print nothing.
  --parallel N           Replay this many flows at once.
  --junit FILE           Write a JUnit report.
  --report FILE          Write a report to read.
  --base REV             With proof: the git revision that the change starts from (HEAD unless set).
  --timeout MS           Give up after this long.
  --faults               With verify: also try each write against a server that fails.
  --reset COMMAND        With verify: put the app's data back with this shell command, before each flow and trial.
  --against URL          With verify: also replay on the app as it was, and say what the change did to each flow.
  --coverage BASE        With verify: exit 3 if a line that differs from this git revision did not run.
  --editor NAME          claude-code, claude-desktop, cursor, vscode, windsurf, gemini, codex, opencode or zed.
  --skill                Also write an agent skill that teaches `reticle call`.
  --gate                 Also install `reticle gate`, and turn coverage on.
  --dry-run              Show the changes without making them.

`call`, `verify` and `proof` exit 0 on success or yes, 1 on no or a difference, 2 on an error, 3 on unknown or unproved.
"""

PATTERNS = dict(re.findall(r"^  reticle (\w+)(.*)$", TEXT, re.MULTILINE))

EXIT_YES, EXIT_NO, EXIT_ERROR, EXIT_UNKNOWN = range(4)
EXIT_INTERRUPTED = 130
_OF_VERIFY = {"--faults", "--reset", "--against"}  # Its line above has no room for them.


def of(command: str, argv: Optional[List[str]] = None) -> str:
    """Return one command's usage, less the shared options that `argv` cannot mean. docopt is slow to read them."""
    flags = _flags_of(command)
    if argv is not None:
        given = tuple(word.partition("=")[0] for word in argv if word.startswith("--"))  # Each may be cut short.
        flags = {flag for flag in flags if flag.startswith(given) or flag in PATTERNS[command]}
    options = [line for line in TEXT.splitlines() if line.startswith("  --") and line.split()[0] in flags]
    options = [line for line in options if "--coverage" not in line or ("BASE" in line) == (command == "verify")]
    return "\n".join([f"Usage: reticle {command}{PATTERNS[command]}", "", "Options:", *options, ""])


def takes_value(command: str) -> Dict[str, bool]:
    """Return each flag of a command, and whether a value follows it."""
    options = re.findall(r"^  (--[a-z-]+)( [A-Z])?", of(command), re.MULTILINE)
    return {flag: bool(value) for flag, value in options if flag != "--version"}


def explain(argv: List[str], command: str) -> str:
    """Say what is wrong with a command line that docopt refused. No value is repeated: it could be a token."""
    if command not in PATTERNS:
        return f"{command!r} is not a command.{_suggestion(command, set(PATTERNS))} `reticle help` lists them."
    allowed = _flags_of(command)
    usage = f"Usage: reticle {command}{PATTERNS[command]}. `reticle help` lists the options."
    flags = [word.partition("=")[0] for word in argv if re.match(r"--?[A-Za-z]", word)]
    for flag in flags:
        if flag not in allowed:
            return f"`reticle {command}` has no option {flag}.{_suggestion(flag, allowed)} {usage}"
        if flags.count(flag) > 1 and not re.search(rf"\[{flag} \w+\]\.\.\.", PATTERNS[command]):
            return f"{flag} is given more than once. {usage}"
    if takes_value(command).get(argv[-1]):
        return f"{argv[-1]} needs a value. {usage}"
    return f"`reticle {command}` got too few or too many arguments. {usage}"


def _flags_of(command: str) -> Set[str]:
    """Return the flags that a command takes. `[options]` stands for each flag that no pattern names."""
    shared = _flags_in(TEXT) - _OF_VERIFY - _flags_in("".join(PATTERNS.values())) | _flags_in(PATTERNS["run"])
    own = _flags_in(PATTERNS[command]) | (_OF_VERIFY if command == "verify" else set())
    return own | (shared if "[options]" in PATTERNS[command] else set())


def _flags_in(text: str) -> Set[str]:
    return set(re.findall(r"--[a-z-]+", text))


def _suggestion(word: str, known: Set[str]) -> str:
    import difflib

    close = difflib.get_close_matches(word, sorted(known), n=1)
    return f" Did you mean {close[0]}?" if close else ""
