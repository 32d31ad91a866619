"""`reticle proof`: where the change stands. It exits 0 if it is proved, 1 if it is failing, and 3 if it is unproved."""

import json
import os
from pathlib import Path

from reticle.cli import usage
from reticle.cli.invocation import Invocation
from reticle.proof import gate, wording
from reticle.proof.history import History
from reticle.proof.standing import FAILING, PROVED, proof_of


def run(invocation: Invocation) -> int:
    given, settings = invocation.arguments, invocation.settings(gate.project_around(os.curdir))
    history = History(settings.project)
    proof = proof_of(settings, given["--base"] or "HEAD", history)
    if given["--report"]:
        from reticle.proof.report import of_proof  # It loads Jinja, which the rest does without.

        of_proof.save(Path(os.path.realpath(os.path.expanduser(given["--report"]))), proof, history, settings)
    print(json.dumps(proof.to_json()) if given["--json"] else wording.as_markdown(proof))
    return {PROVED: usage.EXIT_YES, FAILING: usage.EXIT_NO}.get(proof.status, usage.EXIT_UNKNOWN)
