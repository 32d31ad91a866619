"""Saves a note twice through a real `reticle mcp`. The page says "Saved" both times; the server agrees once."""

import json
import shutil
import sys
from pathlib import Path

from tests.support.client import failed, text_of
from tests.support.sandbox import Sandbox
from tests.support.site import Site


def ask(client, tool, **arguments):
    print(f"  > {tool} {json.dumps(arguments)}", flush=True)
    response = client.call(tool, arguments)
    print(f"  < {text_of(response)}", flush=True)
    if failed(response):
        sys.exit("The demo could not go on. The reply above says why.")
    return json.loads(text_of(response))


def save_a_note(client):
    ask(client, "reticle_act", target={"label": "Note"}, action="fill", args={"value": "Buy milk"})
    save, saved = {"role": "button", "name": "Save"}, {"kind": "text", "contains": "Saved"}
    verdict = ask(client, "reticle_act_and_wait", target=save, action="click", until=saved)
    print(f"\n  {verdict['verified']}: {verdict['because']}\n")
    return verdict["verified"]


def main():
    page = Path(__file__).with_name("app.html").read_text(encoding="utf-8")
    with Site({"/": page}) as site, Sandbox() as sandbox:
        if not shutil.which("chromedriver"):  # Let Selenium Manager fetch one, and keep it for the next run.
            sandbox.env.update(SE_OFFLINE="false", SE_CACHE_PATH=str(Path(".cache/selenium").resolve()))
        client = sandbox.mcp("--drive", site.url)
        print("1. The server stores the note.")
        ask(client, "reticle_snapshot")
        verdicts = [save_a_note(client)]
        print('2. The server answers 500, and the page still says "Saved".')
        ask(client, "reticle_navigate", url=f"{site.url}/?server=broken")
        verdicts.append(save_a_note(client))
        client.finish()
        sandbox.run("stop")
    if verdicts != ["yes", "no"]:
        sys.exit(f"Expected a yes and then a no, but got {verdicts}.")


if __name__ == "__main__":
    main()
