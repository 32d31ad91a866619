"""A parser takes a setting's raw value and the project folder. Its ValueError says what the value must be."""

import os
import re
from typing import Any, Dict, Mapping, Tuple

from reticle.files.jsonfile import parse_json, read_json

_BROWSERS = {"chrome": "chrome", "chromium": "chrome", "firefox": "firefox", "edge": "edge"}
_SWITCHES = {"1": True, "true": True, "yes": True, "on": True, "0": False, "false": False, "no": False, "off": False}


def _whole_number(raw: Any, lowest: int, highest: int, wanted: str) -> int:
    digits = re.fullmatch(r"\s*([0-9]{1,15})(\.0*)?\s*", str(raw))
    if not digits or not lowest <= int(digits.group(1)) <= highest:
        raise ValueError(wanted)
    return int(digits.group(1))


def parse_port(raw: Any, _project: str) -> int:
    return _whole_number(raw, 1, 65535, "a port number from 1 to 65535")


def parse_milliseconds(raw: Any, _project: str) -> int:
    return _whole_number(raw, 0, 10**12, "a whole number of milliseconds, or 0 for never")


def _choice(raw: Any, choices: Mapping[str, Any], wanted: str) -> Any:
    try:
        return choices[str(raw).strip().lower()]
    except KeyError:
        raise ValueError(wanted) from None


def parse_switch(raw: Any, _project: str) -> Any:
    return _choice(raw, _SWITCHES, "true or false")


def parse_browser(raw: Any, _project: str) -> Any:
    return _choice(raw, _BROWSERS, "chrome, firefox or edge")


def parse_url(raw: Any, _project: str) -> str:
    url = str(raw).strip()
    if re.match(r"([\w.-]+|\[[0-9a-f:]+\]):[0-9]+(/|$)", url):
        url = f"http://{url}"
    if not re.match(r"https?://[^\s/]", url, re.IGNORECASE):
        raise ValueError("an http or https URL, such as http://localhost:3000")
    return url


def parse_page_url(raw: Any, project: str) -> str:
    return "about:blank" if raw == "about:blank" else parse_url(raw, project)


def parse_viewport(raw: Any, _project: str) -> Tuple[int, int]:
    wanted = "WIDTHxHEIGHT in pixels, such as 1280x720"
    if isinstance(raw, dict):
        raw = [raw.get("width"), raw.get("height")]
    sides = raw if isinstance(raw, list) else re.split("[xX\u00d7,]", str(raw))
    if len(sides) != 2:
        raise ValueError(wanted)
    return _whole_number(sides[0], 1, 10000, wanted), _whole_number(sides[1], 1, 10000, wanted)


def parse_words(raw: Any, _project: str) -> Tuple[str, ...]:
    words = raw.split(",") if isinstance(raw, str) else raw
    if not isinstance(words, list) or not all(isinstance(word, str) for word in words):
        raise ValueError("a list of strings")
    return tuple(word.strip() for word in words if word.strip())


def parse_origins(raw: Any, project: str) -> Tuple[str, ...]:
    origins = tuple(word.rstrip("/").lower() for word in parse_words(raw, project))
    if not all(re.fullmatch(r"https?://[^\s/*]+", origin) for origin in origins):
        raise ValueError("a list of origins, such as https://app.example.test:8443")
    return origins


def parse_path(raw: Any, project: str) -> str:
    return os.path.abspath(os.path.join(project, os.path.expanduser(raw)))


def parse_path_in_project(raw: Any, project: str) -> str:
    path = os.path.join(project, raw) if isinstance(raw, str) and "\0" not in raw else ""
    if not path or not os.path.realpath(path).startswith(os.path.join(project, "")):
        raise ValueError("the path of a file inside the project folder. --app-log takes any")
    return os.path.normpath(path)


def parse_command(raw: Any, _project: str) -> str:
    if not raw.strip():
        raise ValueError('a shell command, such as "npm run dev"')
    return str(raw)


def parse_program(raw: Any, project: str) -> str:
    """Return a path, or a bare name for PATH to resolve, so that it cannot mean a file in the repository."""
    return parse_path(raw, project) if os.path.dirname(raw) else str(raw)


def parse_token(raw: Any, _project: str) -> str:
    if not re.fullmatch(r"[!-~]+", raw):
        raise ValueError("printable ASCII without spaces")
    return str(raw)


def parse_capabilities(raw: Any, project: str) -> Dict[str, Any]:
    inline = raw.lstrip().startswith(("{", "["))
    value = parse_json(os.fsencode(raw), "--capabilities") if inline else read_json(parse_path(raw, project))
    if not isinstance(value, dict):
        raise ValueError("a JSON object, or the path of a file that holds one")  # noqa: TRY004
    return value
