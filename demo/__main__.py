"""Saves two notes through a real `reticle mcp`. The page says "Saved" both times; the server commits only one."""

import json
import shlex
import shutil
import sys
from pathlib import Path

from tests.support.client import failed, text_of
from tests.support.ports import free_port
from tests.support.sandbox import Sandbox


def ask(client, tool, **arguments):
    print(f"  > {tool} {json.dumps(arguments)}", flush=True)
    response = client.call(tool, arguments)
    print(f"  < {text_of(response)}", flush=True)
    if failed(response):
        sys.exit("The demo could not go on. The reply above says why.")
    return json.loads(text_of(response))


def save_a_note(client, note):
    ask(client, "reticle_act", target={"label": "Note"}, action="fill", args={"value": note})
    save, saved = {"role": "button", "name": "Save"}, {"kind": "text", "contains": "Saved"}
    verdict = ask(client, "reticle_act_and_wait", target=save, action="click", until=saved)
    print(
        f"\n  {verdict['verified']}: {verdict['because']}"
        + (f", at {verdict['source']}\n" if "source" in verdict else "\n")
    )
    return verdict["verified"]


def main():
    port, project = free_port(), Path(__file__).with_name("app")
    with Sandbox() as sandbox:
        if not shutil.which("chromedriver"):  # Let Selenium Manager fetch one, and keep it for the next run.
            sandbox.env.update(SE_OFFLINE="false", SE_CACHE_PATH=str(Path(".cache/selenium").resolve()))
        server = f"{shlex.quote(sys.executable)} server.py {port}"
        client = sandbox.mcp("--drive", f"http://127.0.0.1:{port}", "--app", server, cwd=project)
        print("1. The server stores the note.")
        ask(client, "reticle_snapshot")
        verdicts = [save_a_note(client, "Buy milk")]
        print('2. The server does not commit a note with a tag. It answers 200, and the page says "Saved".')
        ask(client, "reticle_navigate", url="/")
        verdicts.append(save_a_note(client, "Buy rice #shop"))
        client.finish()
        sandbox.run("stop")
    if verdicts != ["yes", "no"]:
        sys.exit(f"Expected a yes and then a no, but got {verdicts}.")


if __name__ == "__main__":
    main()
