"""Tells what a dev server's client asks and logs from what the app does.

The probe's filter, for sockets and event streams, is `dev/traffic.js`.
"""

import re

from reticle.model.event import ConsoleLine

_PATH = re.compile(
    r"/(__nextjs_[\w-]+|_next/(webpack-|turbopack-)?hmr|_next/static/development|__vite_ping|__open-in-editor"
    r"|__webpack_hmr|webpack-dev-server|sockjs-node|__nuxt_devtools__|_nuxt/builds/meta/dev\.json|__devtools__"
    r"|browser-sync/socket\.io|__reload__/events)(/|$)|\.hot-update\.json$"
)
_LINE = re.compile(
    r"\s*(\[(vite|hmr|Fast Refresh|webpack-dev-server|WDS|rsbuild)\]|Download the (React|Vue) DevTools)", re.IGNORECASE
)


def is_dev_call(url: str, via: str) -> bool:
    """Return whether a dev server's client made this request. Documents and modules are always the app's."""
    return via not in ("document", "script", "asset") and bool(_PATH.search(url.split("?")[0]))


def is_dev_line(line: ConsoleLine) -> bool:
    """Return whether it is a dev server's chatter. Its warnings and errors are about the app, and do not count."""
    return line.level not in ("warn", "error") and bool(_LINE.match(line.text))
