import json
import re

from tests.support.driving import GO, button, element, net, text

SHOP = """<nav aria-label=Main><a href=/a>Home</a></nav><h1>Orders</h1><p>Pay <b>now</b>, or <a href=/b>later</a>.</p>
<form><label>Name <input value=Ada></label><input type=password aria-label=PIN value=hunter2222>
<select aria-label=Size><option>S<option selected>L</select><label><input type=checkbox checked> Gift</label><button disabled>Send</button></form>
<table><tr><th>Item<th>Act<tr><td>Tea<td><button>Drop</button></table><p hidden>draft</p><div onclick=1>Card</div>
<div id=host></div><script>host.attachShadow({mode: "open"}).innerHTML = "<button>Inner</button>"</script><iframe title=Pay src="OTHER/card"></iframe>"""
TREE = """navigation "Main" [e]
 link "Home" [e]
heading "Orders"
Pay now, or link "later" [e] .
form [e]
 textbox "Name" [e] = "Ada"
 textbox "PIN" [e] = "[REDACTED]"
 combobox "Size" [e] = "L" ("S", "L")
 checkbox "Gift" [e] checked
 button "Send" [e] disabled
table [e]
 Item | Act
 Tea | button "Drop" [e]
clickable "Card" [e]
button "Inner" [e]
iframe "Pay"
 button "Charge" [e]"""


def open_shop(driver):
    driver.open(SHOP, {"/card": "<button>Charge</button>"})


def test_a_snapshot_is_the_visible_page_with_its_frames(driver):
    open_shop(driver)
    assert re.sub(r"\[e\d+\]", "[e]", driver.snapshot()["tree"]) == TREE


def test_every_name_in_a_snapshot_finds_its_element_again(driver):
    open_shop(driver)
    named = re.findall(r'(\w+) "([^"]+)" \[(e\d+)\]', driver.snapshot()["tree"])
    assert len(named) > 10
    assert all(driver.ref(role=role, name=name) == ref for role, name, ref in named if role != "clickable")


def test_modes_and_scopes_narrow_a_snapshot(driver):
    open_shop(driver)
    assert driver.snapshot(mode="status")["tree"].splitlines()[0] == 'heading "Orders"'
    interactive = driver.snapshot(mode="interactive")["tree"]
    assert "Drop" in interactive and "Tea" not in interactive
    assert "Charge" in driver.snapshot(scope="iframe")["tree"]
    assert driver.snapshot(scope=driver.ref(role="table"))["tree"].count("\n") == 2
    assert "#nope" in driver.refusal("snapshot", scope="#nope")
    assert "not a CSS selector" in driver.refusal("snapshot", scope="a[[")


def test_a_diff_has_only_what_changed(driver):
    driver.open(button('say("New")', script='say("Old")'))
    driver.snapshot()
    driver.do(GO)
    assert driver.snapshot(diff=True)["diff"] == "- Old\n+ New"


def test_a_huge_page_is_cut_and_can_be_read_on(driver):
    driver.open("".join(f"<p><a href=#{n}>Row {n}</a>" for n in range(4000)))
    first = driver.snapshot()
    offset = int(re.search(r"offset (\d+)", first["truncated"]).group(1))
    assert len(json.dumps(first, separators=(",", ":"))) <= 40_000
    assert f'"Row {offset - 1}"' in first["tree"].splitlines()[-1]
    assert f'"Row {offset}"' in driver.snapshot(offset=offset)["tree"].splitlines()[0]


def test_an_exact_name_beats_a_partial_one_and_a_miss_says_what_is_near(driver):
    driver.open("<button>Save draft</button><button title=t>Save</button><button hidden>Publish</button>")
    assert [found["name"] for found in driver.query(role="button", name="Save")["elements"]] == ["Save"]
    assert driver.query(by="role", value="button", nth=-1, attrs=["title"])["elements"][0]["attrs"] == {"title": "t"}
    assert driver.query(role="button", count_only=True) == {"count": 2}
    assert "Save draft" in driver.query(role="button", name="Save draught")["hint"]
    assert "hidden" in driver.query(role="button", name="Publish")["hint"]


def test_a_ref_is_refused_once_its_element_has_gone(driver):
    driver.open(button("go.replaceWith(go.cloneNode(true))"))
    ref = driver.ref(**GO)
    driver.act(ref=ref, action="click")
    assert ref in driver.refusal("act", ref=ref, action="click")
    assert driver.ref(**GO) != ref


def test_inspect_names_what_covers_an_element(driver):
    driver.open(button(html='<div id=veil style="position:fixed;inset:0"></div>'))
    found = driver.inspect(ref=driver.ref(**GO))
    assert "veil" in found["coveredBy"] and found["box"]["width"] > 0


def test_secrets_reach_no_reply_but_can_be_claimed(driver):
    sign_in = """const answer = await fetch('/api/login?body={"token":"tok-8841-abcd"}', {method: "POST", body: JSON.stringify({p: pw.value})});
    const {token} = await answer.json(); localStorage.jar = token; document.cookie = "sid=crumb-7730-xyz";
    console.log("in as", pw.value, token, document.cookie); say("In")"""
    driver.open(button(sign_in, "<table><tr><td><input id=pw type=password aria-label=Password></table>"))
    before = len(driver.client.received)
    driver.do({"label": "Password"}, "fill", value="hunter-2222")
    assert driver.prove(net("/api/login", requestContains="hunter-2222"))["verified"] == "yes"
    assert driver.assert_(predicate=element({"label": "Password"}, value="hunter-2222"))["verified"] == "yes"
    assert "in as [REDACTED]" in driver.console()["logs"][-1]["text"]
    driver.network(bodies=True), driver.observe(), driver.storage(), driver.snapshot(), driver.query(role="row")
    driver.evaluate(expression="[document.cookie, pw.value]")
    said = json.dumps(driver.client.received[before:]) + json.dumps(driver.sandbox.log("daemon"))
    assert not re.search("hunter-2222|tok-8841|crumb-7730", said)


def test_listings_filter_fold_and_name_the_line(driver):
    script = 'go.onclick = () => {\n  fetch("/api/a"); fetch("/api/b?status=404");\n  for (const n of [1, 2, 3]) console.error("again");\n};'
    (driver.sandbox.project / "static").mkdir()
    (driver.sandbox.project / "static" / "list.js").write_text(script)
    driver.site.pages["/list.js"] = script
    driver.open("<button id=go>Go</button><script src=/list.js></script>")
    since = driver.do(GO)["since"]
    assert [call["url"] for call in driver.network(since=since, ok=False)["calls"]] == ["/api/b?status=404"]
    assert driver.console(since=since)["logs"] == [
        {"level": "error", "text": "again", "count": 3, "source": "static/list.js:3"}
    ]
    assert sorted(event["type"] for event in driver.observe()["events"]) == ["console", "request", "request"]
    assert "until" in driver.observe(max_events=1)["truncated"]


def test_a_huge_response_is_cut_and_says_so(driver):
    driver.open(
        button('await (await fetch("/big.json")).json(); say("Done")'),
        {"/big.json": json.dumps(["x" * 99] * 100_000 + ["needle"])},
    )
    assert driver.prove(text("Done"))["verified"] == "yes"
    assert "cut" in driver.network(urlContains="big", bodies=True)["calls"][0]["truncated"]
    assert driver.assert_(predicate=net("big", bodyContains="needle"))["verified"] == "unknown"


def test_a_baseline_shows_how_the_page_has_changed(driver):
    driver.open(button('say("New")'))
    driver.baseline(action="save", name="start")
    driver.navigate(reload=True)
    assert driver.baseline(action="diff", name="start")["same"]
    driver.do(GO)
    assert driver.baseline(action="diff", name="start") == {"same": False, "diff": "+ New"}
    assert "not a name" in driver.refusal("baseline", action="save", name="../up")
