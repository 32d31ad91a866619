"""`reticle call`: one tool call from a shell. It prints the result's JSON, and its exit code is the verdict."""

import json
import os
import sys
from typing import Any, Dict, Optional

from reticle import tools
from reticle.base.errors import ReticleError
from reticle.base.terminal import printable_lines
from reticle.cli import usage
from reticle.cli.invocation import Invocation
from reticle.files.jsonfile import parse_json
from reticle.link.one_call import call_once
from reticle.mcp import jsonrpc

_EXIT_CODES = {"yes": usage.EXIT_YES, "no": usage.EXIT_NO, "unknown": usage.EXIT_UNKNOWN}
_OF_A_COMPARISON = ("same", "matched")  # The keys by which a baseline and a visual diff answer.


def run(invocation: Invocation) -> int:
    arguments = _read_arguments(invocation.arguments["JSON"])
    tool = tools.full_name(invocation.arguments["TOOL"])
    result = call_once(invocation.settings(), tool, arguments)
    text = result["content"][0]["text"]
    sys.stdout.buffer.write(printable_lines(text).encode() + b"\n")
    if result.get("isError"):
        return usage.EXIT_ERROR
    reply = json.loads(text)
    if any(reply.get(key) is False for key in _OF_A_COMPARISON):
        return usage.EXIT_NO
    return _EXIT_CODES.get(reply.get("verified", "yes"), usage.EXIT_UNKNOWN)


def _read_arguments(given: Optional[str]) -> Dict[str, Any]:
    if given is None:
        return {}
    data = sys.stdin.buffer.read(jsonrpc.MAX_MESSAGE_BYTES + 1) if given == "-" else os.fsencode(given)
    if len(data) > jsonrpc.MAX_MESSAGE_BYTES:
        raise ReticleError("bad_usage", "the JSON argument is larger than 16 MB. Send less at once.")
    arguments = parse_json(data, "the JSON argument")
    if not isinstance(arguments, dict):
        raise ReticleError(
            "bad_usage", 'the JSON argument must be an object, such as {"url": "http://localhost:3000"}.'
        )
    return arguments
