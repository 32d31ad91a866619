"""Random passwords are typed into a real browser, sent through its own encoders, and looked for in every output."""

import base64
import json
import random
from pathlib import Path

import pytest

from tests.support.driving import Driver, button, net, text

ALPHABET = " !\"#$%&'()*+,-./:;<=>?@[\\]^_`{|}~4Aaäñ€ß中😀"
FORM = """<input id=pw type=password aria-label=Password><iframe name=sink></iframe>
<form id=form target=sink action=/api/form><input type=hidden name=q></form>"""
SEND = """const typed = pw.value, bytes = new TextEncoder().encode(typed), asText = (node) => new XMLSerializer().serializeToString(node);
const [holder, data] = [document.createElement("p"), new FormData()];
holder.textContent = holder.title = form.q.value = typed;
data.set("q", typed);
const spellings = [
  typed, encodeURIComponent(typed), encodeURI(typed), escape(typed), String(new URLSearchParams({q: typed})),
  JSON.stringify({q: typed}), JSON.stringify(JSON.stringify([typed])), encodeURIComponent(JSON.stringify([typed])),
  encodeURIComponent("/in?q=" + encodeURIComponent(typed)), holder.outerHTML, asText(holder),
  btoa("ada:" + String.fromCharCode(...bytes)),
];
for (const each of spellings) console.log("sent", each);
window.reticle.signal("sent", {[typed]: spellings});
localStorage.kept = JSON.stringify(spellings);
history.replaceState(null, "", "?q=" + encodeURIComponent(typed));
form.submit();
await Promise.all([post("/api/a", spellings.join("\\n")), post("/api/b", data), post("/api/c?q=" + encodeURIComponent(typed))]);
say("Sent");
if (window.fails) throw new Error("failed for " + spellings.slice(1, 4));"""


def password(seed):
    """Letters pass through most encoders as they are, so each run of them is a witness."""
    chance = random.Random(seed)
    noise = ("".join(chance.choices(ALPHABET, k=chance.randint(1, 4))) for _ in range(2))
    return "zqxa{}zqxb{}zqxc".format(*noise)


def leaks(output, secret):
    encoded = base64.b64encode(f"ada:{secret}".encode()).decode()[8:16]
    return [output[max(at - 60, 0) : at + 60] for at in (output.find("zqx"), output.find(encoded)) if at >= 0]


@pytest.mark.one_python
def test_a_typed_password_reaches_no_output(browser):
    with Driver() as driver:
        driver.open(button(SEND, FORM))
        for seed in range(5):
            secret, since = password(seed), driver.do({"label": "Password"}, "fill", value=password(seed))["since"]
            told = [driver.prove(net("/api/b", requestContains=secret)), driver.assert_(predicate=net("/none"))]
            assert [verdict["verified"] for verdict in told] == ["yes", "no"], told
            told += [driver.observe(since=since, bodies=True), driver.network(since=since, bodies=True)]
            told += [driver.console(since=since), driver.storage(), driver.sessions(), driver.snapshot()]
            told += [driver.evaluate(expression="[pw.value, location.href]")]
            told += [driver.refusal("evaluate", expression="throw new Error(pw.value)")]
            assert not leaks(json.dumps(told, ensure_ascii=False), secret), secret

        driver.open(button(SEND, FORM, "window.fails = true; pw.oninput = () => say(pw.value)"))
        driver.record(action="start")
        driver.do({"label": "Password"}, "fill", value=secret)
        driver.baseline(action="save")
        told = [driver.prove(text("Sent")), driver.flow_save(flowName="it")]
        reports = ["--json", "--junit", "out.xml", "--report", "out.html"]
        run = driver.sandbox.run("verify", driver.site.url, *reports, RETICLE_SECRET_PASSWORD=secret)
        assert (run.returncode, "failed for" in run.stdout) == (1, True), run.stdout + run.stderr
        files = [path for kind in ("json", "txt", "xml", "html") for path in driver.sandbox.project.rglob(f"*.{kind}")]
        assert len(files) == 4
        written = [path.read_text(encoding="utf-8") for path in [*files, *driver.sandbox.root.rglob("*-[0-9]*.log")]]
        assert not leaks("\n".join([json.dumps(told), run.stdout, run.stderr, *written]), secret)


def test_a_secret_that_is_learnt_late_is_masked_and_a_plain_word_displaces_nothing(driver):
    driver.open(button('console.log("early zqx-late-77"); say("unknown")', FORM))
    driver.prove(text("unknown"))
    for secret in ("zqx-late-77", "unknown"):
        driver.do({"label": "Password"}, "fill", value=secret)
    assert driver.console()["logs"][-1]["text"] == "early [REDACTED]"
    assert driver.prove(text("unknown"))["verified"] == "unknown"
    assert "unknown" in driver.snapshot()["tree"]


def test_a_baseline_holds_no_token_and_an_older_one_that_does_still_compares(driver):
    token = "q7Xk2PzR9mVb4Lw8TnYc3HdJ6sFg"
    driver.open(f"<p>Your key is {token}</p>")
    path = Path(driver.baseline(name="keys", action="save")["saved"])
    assert "Your key is [REDACTED]" in path.read_text()
    path.write_text(path.read_text().replace("[REDACTED]", token))
    assert driver.baseline(name="keys", action="diff")["same"]


@pytest.mark.parametrize(
    ("question", "answer", "logged"), [("Your password?", "zqx-sesame", "[REDACTED]"), ("Your name?", "Ada", "Ada")]
)
def test_the_answer_to_a_prompt_is_masked_if_that_asked_for_a_secret(driver, question, answer, logged):
    driver.open(button(f"console.log(prompt('{question}'))"))
    driver.do({"role": "button"}, "click", dialog="accept", promptText=answer)
    assert driver.console()["logs"][-1]["text"] == logged
