"""MCP roots: how a legacy client tells which folder it has open."""

import os
import re
from typing import Iterator

from reticle.mcp.jsonrpc import Message


def local_paths(response: Message) -> Iterator[str]:
    """Yield the local paths in a response to `roots/list`."""
    from urllib.parse import urlsplit
    from urllib.request import url2pathname

    result = response.get("result")
    roots = result.get("roots") if isinstance(result, dict) else None
    for root in roots if isinstance(roots, list) else []:
        uri = root.get("uri") if isinstance(root, dict) else None
        if isinstance(uri, str) and uri.startswith(("file:///", "file://localhost/")):
            # VS Code escapes a drive's colon, and Python on Windows then takes the drive for a folder.
            path = re.sub(r"^/([a-z])%3a", r"/\1:", urlsplit(uri).path, flags=re.IGNORECASE)
            yield os.path.normpath(url2pathname(path))
