"""The tool that lists what the app's server printed."""

import time
from typing import Optional

from reticle.base.record import key
from reticle.base.schema import non_empty
from reticle.model.event import cursor_at
from reticle.page.read.listings import Span, newest, server_rows
from reticle.tools.registry import Call, tool
from reticle.tools.replies import Reply
from reticle.verdict.claims.bases import LEVELS
from reticle.verdict.predicates.server import Server


class ServerArgs(Span):
    level: Optional[str] = key(default=None, choices=LEVELS)
    contains: Optional[str] = None


@tool(listed=False, read_only=True, omit=("window_ms",))
def server(call: Call, args: ServerArgs) -> Reply:
    """The newest lines that the app's server printed, with a traceback as one."""
    since, now = args.since or 0, cursor_at(time.time())
    output, wanted = call.caller.workspace.server.output, Server(level=args.level, contains=args.contains)
    wanted.validate("the filter")
    lines = [line for line in output.lines(since) if line.cursor <= (args.until or now)]
    listed = newest(server_rows(lines, wanted), args.limit, now)
    remarks = {
        "truncated": listed.truncated,
        "dropped": next(
            (gap.why for gap in output.gaps(since) if gap.severity in ("", wanted.level or gap.severity)), None
        ),
        "from": output.live_sources(),
        "note": output.why_no_lines(listed.since),
    }
    rows = [row.shown.to_json() for row in listed.rows]
    return {"lines": rows, "since": listed.since, **non_empty(**remarks)}
