"""MCP roots: how a legacy client tells which folder it has open."""

import os
from typing import Optional
from urllib.parse import urlsplit

from reticle.mcp.jsonrpc import Message


def first_folder(response: Message) -> Optional[str]:
    """Return the first local path in a response to `roots/list`."""
    from urllib.request import url2pathname

    result = response.get("result")
    roots = result.get("roots") if isinstance(result, dict) else None
    for root in roots if isinstance(roots, list) else []:
        uri = root.get("uri") if isinstance(root, dict) else None
        if isinstance(uri, str) and uri.startswith(("file:///", "file://localhost/")):
            return os.path.normpath(url2pathname(urlsplit(uri).path))
    return None
