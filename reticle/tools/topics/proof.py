"""The tool that says where a change stands."""

import contextlib
from typing import Optional

from reticle.base.record import Record, key
from reticle.files.confinement import inside
from reticle.proof import wording
from reticle.proof.history import History
from reticle.proof.standing import proof_of
from reticle.tools.gate import Verbatim
from reticle.tools.registry import Call, tool
from reticle.tools.replies import Reply


class ProofArgs(Record):
    base: str = key(default="HEAD", doc="A git revision; HEAD by default. For a branch, its merge base.")
    report: Optional[str] = key(default=None, doc="A file in the project to write the HTML report to.")
    markdown: bool = key(default=False, doc="Give the text for a pull request, in place of the lists.")


@tool(listed=False, read_only=True, on_page=False)
def proof(call: Call, args: ProofArgs) -> Reply:
    """Whether the change is proved: each claim's last verdict, and the changed lines that no yes has followed."""
    settings = call.caller.settings
    with contextlib.closing(History(settings.project)) as history:
        found = proof_of(settings, args.base, history)
        told = {"status": found.status, "markdown": wording.as_markdown(found)} if args.markdown else found.to_json()
        if args.report:
            from reticle.proof.report import of_proof  # It loads Jinja, which the rest does without.

            told["report"] = str(inside(settings.project, args.report))
            of_proof.save(inside(settings.project, args.report), found, history, settings)
    return Verbatim(told)
