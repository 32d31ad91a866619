"""One HTML page that needs nothing else: no script, no request, and its pictures inside it."""

import base64
import html
import json
from typing import Iterable

from reticle.flows.replay.outcome import FlowOutcome, StepOutcome, Suite
from reticle.flows.reports.text import LABELS, printable
from reticle.model.verdict import NO, UNKNOWN, YES

_POLICY = "default-src 'none'; img-src data:; style-src 'unsafe-inline'"
_STYLE = """
:root { color-scheme: light dark; --pass: #17753a; --fail: #c0261d; --unknown: #8f5d00; --line: #8884; --dim: #666 }
@media (prefers-color-scheme: dark) { :root { --pass: #5fd38a; --fail: #ff8a80; --unknown: #f0b84c; --dim: #aaa } }
body { font: 15px/1.5 system-ui, sans-serif; max-width: 62rem; margin: 2rem auto; padding: 0 1rem }
h1, p, li, summary, td { overflow-wrap: anywhere }
h1 { font-size: 1.5rem; margin: 0 }
p, ul { margin: .25rem 0 }
ul { padding: 0; list-style: none }
pre { white-space: pre-wrap; overflow-wrap: anywhere; margin: .25rem 0 }
code, li, pre { font: 13px/1.5 ui-monospace, monospace }
details { border: 1px solid var(--line); border-radius: 6px; margin: .75rem 0; padding: .5rem 1rem }
summary { cursor: pointer }
table { border-collapse: collapse; width: 100%; margin-top: .5rem }
th, td { border-top: 1px solid var(--line); padding: .4rem .75rem .4rem 0; text-align: left; vertical-align: top }
th, td:not(:nth-child(3)) { white-space: nowrap }
td:nth-child(3) { width: 100% }
td > p:first-child { margin-top: 0 }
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
{flows}
</html>
""".encode()


def _flow(flow: FlowOutcome) -> str:
    rows = [_step(step) for step in flow.steps]
    rows += [
        f'<tr class="dim"><td>{number}<td>not run<td>{_text(what)}<td>'
        for number, what in enumerate(flow.unreached, len(flow.steps))
    ]
    head = "<tr><th>Step<th>Verdict<th>What happened<th>Time"
    body = f"<table>{head}{''.join(rows)}</table>" if rows else f"<p>{_text(flow.because)}</p>"
    about = f'<span class="dim">{_text(flow.file or "")}, {flow.seconds:.1f} s</span>' if rows else ""
    summary = f"<summary>{_badge(flow.verified)} <b>{_text(flow.name)}</b> {about}</summary>"
    return f"<details{'' if flow.verified == YES else ' open'}>{summary}{body}</details>"


def _step(step: StepOutcome) -> str:
    verdict, because = step.verdict, str(step.verdict.reason)
    parts = [f"<p><b>{_text(step.tool if step.tool == 'assert' else step.what)}</b></p>"]
    if step.claim:
        parts.append(f'<p class="dim"><code>{_text(json.dumps(step.claim, ensure_ascii=False))}</code></p>')
    if because:
        parts.append(f"<p>{_text(because)}</p>")
    if verdict.source:
        parts.append(f"<p>at <code>{_text(verdict.source)}</code></p>")
    evidence = [f"{key}: {value}" for key, value in verdict.details.items()]
    parts.append(_list([*step.requests, *evidence, *(f"note: {note}" for note in verdict.notes)]))
    parts += [f"<pre>{'<br>'.join(map(_text, entry.splitlines()))}</pre>" for entry in step.server_lines]
    if step.picture:
        data = base64.b64encode(step.picture).decode()
        parts.append(f'<img alt="The page after step {step.number}" src="data:image/png;base64,{data}">')
    return f"<tr><td>{step.number}<td>{_badge(verdict.verified)}<td>{''.join(parts)}<td>{1000 * step.seconds:.0f} ms"


def _list(lines: Iterable[str]) -> str:
    items = "".join(f"<li>{_text(line)}" for line in lines)
    return f'<ul class="dim">{items}</ul>' if items else ""


def _badge(verified: str) -> str:
    return f'<span class="{LABELS[verified]}">{LABELS[verified]}</span>'


def _text(text: str) -> str:
    return html.escape(printable(text))
