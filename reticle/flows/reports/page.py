"""One HTML page that needs nothing else: no script, no request, and its pictures inside it."""

import base64
import html
import json
from typing import Iterable

from reticle.flows.replay.outcome import Call, FlowOutcome, StepOutcome, Suite
from reticle.flows.reports.text import LABELS
from reticle.model.coverage import Coverage
from reticle.model.verdict import NO, UNKNOWN, YES
from reticle.saving import FileKind
from reticle.terminal import printable

FILE_KIND = FileKind("a report of reticle's", lambda path: b"<title>reticle verify: " in path.read_bytes())
_POLICY = "default-src 'none'; img-src data:; style-src 'unsafe-inline'"
_STYLE = """
:root { color-scheme: light dark; --pass: #17753a; --fail: #c0261d; --unknown: #8f5d00; --line: #8884; --dim: #666 }
@media (prefers-color-scheme: dark) { :root { --pass: #5fd38a; --fail: #ff8a80; --unknown: #f0b84c; --dim: #aaa } }
body { font: 15px/1.5 system-ui, sans-serif; max-width: 62rem; margin: 2rem auto; padding: 0 1rem }
p, li { white-space: pre-wrap }
h1, p, li, summary, section { overflow-wrap: anywhere }
h1 { font-size: 1.5rem; margin: 0 }
p, ul { margin: .25rem 0 }
ul { padding: 0; list-style: none }
pre { white-space: pre-wrap; overflow-wrap: anywhere; margin: .25rem 0 }
code, li, pre { font: 13px/1.5 ui-monospace, monospace }
details { border: 1px solid var(--line); border-radius: 6px; margin: .75rem 0; padding: .5rem 1rem }
summary { cursor: pointer }
h3 { font-size: .8rem; margin: .75rem 0 0; text-transform: uppercase; color: var(--dim) }
section { border-top: 1px solid var(--line); margin-top: .5rem; padding-top: .5rem }
section details { border: 0; margin: 0; padding: 0; font: 13px/1.5 ui-monospace, monospace }
pre { background: #8881; border-radius: 4px; max-height: 24rem; overflow: auto; padding: .5rem }
@media (max-width: 30rem) { body { margin: 1rem auto; padding: 0 .5rem } details { padding: .5rem } }
img { display: block; max-width: 100%; margin: .5rem 0; border: 1px solid var(--line) }
.pass, .fail, .unknown { font-weight: 600; text-transform: uppercase }
.pass { color: var(--pass) } .fail { color: var(--fail) } .unknown { color: var(--unknown) } .dim { color: var(--dim) }
"""


def render(suite: Suite) -> bytes:
    flows = "\n".join(_flow(flow) for verified in (NO, UNKNOWN, YES) for flow in suite.having(verified))
    return f"""<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="{_POLICY}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>reticle verify: {LABELS[suite.verified]}</title>
<style>{_STYLE}</style>
<h1>{_badge(suite.verified)} {_text(suite.because)}</h1>
<p class="dim">{_text(suite.url)}, in {suite.seconds:.1f} s</p>
{_coverage(suite.coverage) if suite.coverage else ""}
{flows}
</html>
""".encode()


def _coverage(coverage: Coverage) -> str:
    lists = {"Missed": coverage.missed, "Unmeasured": coverage.unmeasured, "Ran": coverage.ran, "Notes": coverage.notes}
    parts = [_titled(title, _list(entries)) for title, entries in lists.items()]
    summary = f"<summary>{_badge(UNKNOWN if coverage.missed else YES)} <b>Changed lines</b></summary>"
    return f"<details open>{summary}{''.join(parts)}</details>"


def _flow(flow: FlowOutcome) -> str:
    steps = [_step(step) for step in flow.steps]
    steps += [
        f'<section class="dim">{number}. not run: {_text(what)}</section>'
        for number, what in enumerate(flow.unreached, len(flow.steps))
    ]
    about = f'<span class="dim">{_text(flow.file or "")}, {flow.seconds:.1f} s</span>' if steps else ""
    summary = f"<summary>{_badge(flow.verified)} <b>{_text(flow.name)}</b> {about}</summary>"
    body = "".join(steps) or f"<p>{_text(flow.because)}</p>"
    return f"<details{'' if flow.verified == YES else ' open'}>{summary}{body}</details>"


def _step(step: StepOutcome) -> str:
    verdict, because = step.verdict, str(step.verdict.reason)
    what, took = step.tool if step.tool == "assert" else step.what, f"{1000 * step.seconds:.0f} ms"
    parts = [f'<p>{step.number}. {_badge(verdict.verified)} <b>{_text(what)}</b> <span class="dim">{took}</span></p>']
    if step.claim:
        parts.append(f'<p class="dim"><code>{_text(json.dumps(step.claim, ensure_ascii=False))}</code></p>')
    if because:
        parts.append(f"<p>{_text(because)}</p>")
    if verdict.source:
        parts.append(f"<p>at <code>{_text(verdict.source)}</code></p>")
    evidence = [f"{key}: {value}" for key, value in verdict.details.items() if key not in ("sent", "received")]
    parts.append(_list([*evidence, *(f"note: {note}" for note in verdict.notes)]))
    parts.append(_titled("Requests" * (verdict.verified != YES), "".join(map(_call, step.calls))))
    parts.append(_titled("Console", _block("\n".join(step.console_lines))))
    parts.append(_titled("Server", _block("\n".join(step.server_lines))))
    if step.picture:
        data = base64.b64encode(step.picture).decode()
        parts.append(
            _titled("The page", f'<img alt="The page after step {step.number}" src="data:image/png;base64,{data}">')
        )
    return f"<section>{''.join(parts)}</section>"


def _call(call: Call) -> str:
    bodies = _titled("Sent", _block(call.sent)) + _titled("Received", _block(call.received))
    if not bodies:
        return _list([call.told])
    return f"<details{' open' * call.went_wrong}><summary>{_text(call.told)}</summary>{bodies}</details>"


def _titled(title: str, markup: str) -> str:
    return f"<h3>{title}</h3>{markup}" if title and markup else markup


def _block(text: str) -> str:
    return f"<pre>{_text(text)}</pre>" if text else ""


def _list(lines: Iterable[str]) -> str:
    items = "".join(f"<li>{_text(line)}" for line in lines)
    return f'<ul class="dim">{items}</ul>' if items else ""


def _badge(verified: str) -> str:
    return f'<span class="{LABELS[verified]}">{LABELS[verified]}</span>'


def _text(text: str) -> str:
    return "\n".join(html.escape(printable(line.expandtabs(4))) for line in text.replace("\r\n", "\n").split("\n"))
