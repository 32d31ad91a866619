"""`reticle pair`: the one script tag that connects the user's own tab to this project."""

import sys

from reticle.cli.invocation import Invocation
from reticle.daemon.identity import pairing

# A page that was loaded while no daemon ran asks again, so that it need not be reloaded.
_RETRY = (
    "setTimeout(()=>this.replaceWith(Object.assign(document.createElement('script'),"
    "{src:this.src,crossOrigin:'',onerror:this.onerror})),5000)"
)
_ADVICE = """Put it first in the <head> of your app's development page, then open the page while `reticle mcp` runs.
The key is yours and this project's alone; keep it out of commits and production builds."""


def run(invocation: Invocation) -> int:
    settings = invocation.settings()
    url = f"http://127.0.0.1:{settings.port}{pairing.SCRIPT_PATH}?key={pairing.key_for(settings.project)}"
    print(f'<script src="{url}" crossorigin onerror="{_RETRY.replace(">", "&gt;")}"></script>')
    print(_ADVICE, file=sys.stderr)
    return 0
