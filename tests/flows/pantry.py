"""The app that the flow tests drive, and short ways to write steps and flows."""

import json
from pathlib import Path

SAMPLES = Path(__file__).with_name("samples")
PASSWORD = "canary 77&/41"
SAVE = {"role": "button", "name": "Save"}
SAVED = {
    "kind": "allOf",
    "predicates": [{"kind": "net", "urlContains": "/api/save", "status": 200}, {"kind": "text", "contains": "Saved"}],
}
SCRIPT = """const say = (words) => (out.textContent = words);
go.onclick = async () => {
  await fetch("/api/save", {method: "POST", body: JSON.stringify({password: pw.value})});
  say("Saved");
};
"""
FORM = """<label>Note <input></label> <label>Password <input id=pw name=password type=password></label>
<button>Cancel</button> <button id=go>Save</button> <p id=out></p> <script src=/app.js></script>"""
FAILING_SCRIPT = SCRIPT.replace("/api/save", "/api/save?status=500")

SIGN_IN = """<input aria-label=Email><input id=pw type=password data-testid=login-password>
<button id=go data-testid=login-submit>Sign in</button>
<script>go.onclick = async () => {
  if (!(await fetch("/api/session?status=" + (pw.value == PASSWORD ? 200 : 401), {method: "POST"})).ok) return;
  document.body.innerHTML = "<h1>Your pantry</h1><button data-testid=account-menu>Account</button>";
  window.reticle?.signal("session:opened");
}</script>""".replace("PASSWORD", json.dumps(PASSWORD))
ADD_ITEM = """<input id=what data-testid=item-name><input id=many type=number aria-label=Quantity>
<button id=go>Add to pantry</button><ul id=list></ul>
<script>const state = {items: []};
window.reticle?.registerStore("pantry", {getState: () => state, subscribe: () => () => {}});
go.onclick = async () => {
  await fetch("/api/items?status=201", {method: "POST"});
  state.items.push({name: what.value, quantity: +many.value});
  list.innerHTML = "<li data-testid=item-row>Added";
  window.reticle?.signal("item:added", {name: what.value, id: 7});
  /* later */
}</script>"""


def click(target=SAVE, until=None, **more):
    return {"tool": "act", "action": "click", "target": target, **({"until": until} if until else {}), **more}


def shows(words):
    return {"kind": "text", "contains": words}


def flow_path(project, name):
    return project / ".reticle" / "flows" / f"{name}.json"


def write_flow(project, name, *steps, **more):
    return write_file(project, name, json.dumps({"version": 2, "steps": steps, **more}))


def write_file(project, name, text):
    path = flow_path(project, name)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, encoding="utf-8")
    return path


def sample(name):
    return (SAMPLES / f"{name}.json").read_text(encoding="utf-8")
