"""Lets a lease download, and reads a downloaded file through the browser, whose disk may be a Grid node's."""

import json
from typing import Optional

from reticle.base.errors import ReticleError
from reticle.browser.driven.connection import Connection
from reticle.model.event import Download
from reticle.model.network.body import Body

_SECONDS = 10
_INPUT = 'window.chosen = Object.assign(document.body.appendChild(document.createElement("input")), {type: "file"})'
# A FileReader goes by a byte order mark, which a spreadsheet's export often has.
_TEXT = """new Promise((resolve, reject) => {
  const [[file], reader] = [chosen.files, new FileReader()];
  reader.onload = () => resolve(JSON.stringify([reader.result, file.size > LIMIT]));
  reader.onerror = reject;
  reader.readAsText(file.slice(0, LIMIT));
})""".replace("LIMIT", str(Download.MAX_MB << 20))


def allow(connection: Connection, user_context: str) -> None:
    """Let a user context download. Chromium would ask where to save each file, and cancels when nobody answers."""
    if connection.is_firefox:
        return
    # Each file is saved under an id, as one with the same name would otherwise replace it.
    behavior = {"behavior": "allowAndName", "downloadPath": connection.host.download_folder, "eventsEnabled": True}
    command = {"method": "Browser.setDownloadBehavior", "params": {**behavior, "browserContextId": user_context}}
    connection.attempt("goog:cdp.sendCommand", command)


def read(connection: Connection, user_context: str, path: str) -> Optional[Body]:
    """Return a file's text. `path` is where the browser says it put the file, and never a name that the page gave."""
    rpc, blank = connection.rpc, connection.new_context(user_context, in_background=True)
    script = {"target": {"context": blank}, "awaitPromise": True}
    try:
        element = rpc.call("script.evaluate", {**script, "expression": _INPUT}, _SECONDS)["result"]
        chosen = {"context": blank, "element": {"sharedId": element["sharedId"]}, "files": [path]}
        rpc.call("input.setFiles", chosen, _SECONDS)
        outcome = rpc.call("script.evaluate", {**script, "expression": _TEXT}, _SECONDS)
        return Body(*json.loads(outcome["result"]["value"])) if outcome["type"] == "success" else None
    except ReticleError:
        return None
    finally:
        connection.attempt("browsingContext.close", {"context": blank})
