"""The tab in which Chromium's driver translates BiDi."""

import json
import subprocess
import sys

import pytest

READS_THE_TAB = """
import os, sys
from reticle.host import green
green.patch()
from reticle import settings
from reticle.browser.launch.local import LocalHost
host = LocalHost(settings.load({"capabilities": sys.argv[1]}, os.environ))
try:
    protocols = host.start()
    protocols.bidi.call("script.addPreloadScript", {"functionDeclaration": "() => 'hunter2'"})
    read = {"expression": "'kept: ' + (document.documentElement?.textContent ?? '')"}
    print(protocols.cdp.calls([("Runtime.evaluate", read)], session=protocols.translator)[0]["result"]["value"])
finally:
    host.stop()
"""


@pytest.mark.browser
@pytest.mark.one_python
@pytest.mark.parametrize("flags", [[], ["--remote-debugging-port=0"]], ids=["pipe", "port"])
def test_it_keeps_no_copy_of_what_passes_through_it(sandbox, flags):
    command = [sys.executable, "-c", READS_THE_TAB, json.dumps({"goog:chromeOptions": {"args": flags}})]
    said = subprocess.check_output(command, env=sandbox.env, cwd=str(sandbox.project), timeout=120).decode()
    assert said.startswith("kept: ") and "hunter2" not in said
