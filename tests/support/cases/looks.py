"""How a page looks, and the screen against its data. Each flaw stands beside the design that looks most like it."""

from tests.support.cases._case import Case, never
from tests.support.driving import GO, all_of, button, element, net, text

LAYOUT, A11Y = {"kind": "layout"}, {"kind": "a11y"}
HEAD = "<html lang=en><title>Shop</title>"
LONG = "Total due: 1,200 in three payments"
NARROW = "width:60px;overflow:hidden;white-space:nowrap"
STORE = 'const cart = {total: 4, items: [1]}; window.reticle?.registerStore("cart", {getState: () => cart, subscribe: () => () => {}});'
MEANT = f"""<a href=#m style="position:absolute;left:-999px">Skip to content</a>
<p style="{NARROW};text-overflow:ellipsis">{LONG}</p> <div style="overflow:auto"><p style="width:3000px">A wide table <button>Sort</button></p></div>
<p style="width:60px;overflow:hidden;display:-webkit-box;-webkit-box-orient:vertical;-webkit-line-clamp:1">{LONG}</p>
<span style="position:absolute;width:1px;height:1px;overflow:hidden;clip:rect(0,0,0,0)">For screen readers</span>
<div style="width:150px;overflow:hidden"><div style="display:flex;transform:translateX(-10px)"><p style="flex:0 0 120px">Slide number one</p><p style="flex:0 0 120px">Slide number two <button>Buy</button></p></div></div>
<nav style="position:fixed;top:0;left:-200px;width:200px"><button>In a closed drawer</button></nav>
<label><input type=checkbox style="opacity:0;width:0;height:0"> Styled over</label>
<button>Under a menu</button><div role=menu style="position:relative;top:-24px;background:#fff;height:30px"><button role=menuitem>Rename</button></div>
<header style="position:fixed;bottom:0;left:0;right:0;height:60px;background:#fff">A bar</header><div style="position:absolute;top:calc(100vh - 40px);height:900px"><button>Under the bar</button></div>"""


def adding(html, claim, verified, says="", before="", one_browser=True):
    page = HEAD + button(f"box.innerHTML = `{html}`", f"{before}<div id=box></div>")
    return Case(page, claim, verified, says, one_browser=one_browser)


def style(name, equals):
    return {"kind": "style", "query": GO, "property": name, "equals": equals}


def from_cart(path):
    return {"$from": {"store": "cart", "path": path}}


def against(onclick, claim, verified, says=""):
    return Case(
        button(onclick, "<ul id=list><li>a</ul>", STORE),
        claim,
        verified,
        says,
        at_timeout=verified != "yes",
        one_browser=True,
    )


BILL = """const bill = await (await fetch('/api/bill?body={"owed":1234.5,"rows":[1,2]}')).json();"""

CASES = {
    "a_style_compares_colours_and_lengths": Case(
        button('go.style.cssText = "color: rgb(255 0 0 / 50%); font-size: 32px; font-weight: 700"'),
        all_of(style("color", "hsl(0 100% 50% / .5)"), style("fontSize", "2rem"), style("font-size", {"$gte": "30px"}), style("font-weight", "bold")),
        "yes",
    ),
    "another_colour_is_no": never(button('go.style.color = "#e00"'), style("color", "red"), "rgb(238, 0, 0)", one_browser=True),
    "a_misspelt_property_is_unknown": Case(button(), style("colour", "red"), "unknown", "colour", one_browser=True),
    "what_is_meant_is_no_flaw": adding(MEANT, LAYOUT, "yes", one_browser=False),
    "the_page_behind_a_dialog_is_no_flaw": Case(button("box.showModal()", "<dialog id=box style='width:100vw;height:90vh'>Hi</dialog>"), LAYOUT, "yes", one_browser=True),
    "sideways_scrolling_names_its_cause": adding("<div><p data-testid=wide style='width:3000px'>Wide</p></div>", LAYOUT, "no", "wide"),
    "text_that_is_cut_off_is_a_flaw": adding(f"<p style='{NARROW}'>{LONG}</p>", LAYOUT, "no", "Total due"),
    "an_old_flaw_that_is_rendered_anew_is_not_new": Case(
        button("box.innerHTML += '<p>Saved'", f"<div id=box><p style='{NARROW}'>{LONG}</p></div>"), all_of(text("Saved"), LAYOUT), "yes", one_browser=True
    ),
    "a_button_pushed_out_of_its_bar_is_a_flaw": adding(
        "<div style='display:flex;width:200px;overflow:hidden'><i style='flex:0 0 220px'></i><button aria-label=Pay style='flex:0 0 50px;height:20px'></button></div>", LAYOUT, "no", "off the page"
    ),
    "a_button_under_another_is_a_flaw": adding("<button>Pay</button><button style='position:absolute;left:0;width:90px'>Cancel</button>", LAYOUT, "no", "covered", one_browser=False),
    "a_button_of_no_size_is_a_flaw": adding("<button style='width:0;height:0;padding:0;border:0'>Pay</button>", LAYOUT, "no", "no size"),
    "a_broken_picture_is_a_flaw": adding("<img alt=Logo width=40 height=40 src='/missing.png?delay=100'>", LAYOUT, "no", "Logo"),
    "a_broken_picture_with_only_a_srcset_is_a_flaw": adding("<img alt=Logo width=40 height=40 srcset='/missing.png 1x'>", LAYOUT, "no", "missing.png"),
    "a_flex_box_draws_no_ellipsis": adding(f"<p style='{NARROW};display:flex;text-overflow:ellipsis'>{LONG}</p>", LAYOUT, "no", "Total due"),
    "controls_that_are_layered_by_design_are_no_flaw": adding(
        "<p style='position:relative;width:70px'><button>Upload</button><input type=file style='position:absolute;inset:0;width:70px;opacity:0'></p>"
        "<p style='position:relative;width:300px'><a href=/hat aria-label=Hat style='position:absolute;inset:0'></a><button style='position:relative;margin:40px 120px;width:60px'>Buy</button></p>",
        LAYOUT, "yes",
    ),
    "a_nameless_button_fails_a11y": adding("<button data-testid=icon style='width:30px;height:30px'></button>", A11Y, "no", "icon", one_browser=False),
    "an_old_violation_is_not_the_actions": adding("Saved", all_of(text("Saved"), A11Y), "yes", before="<input>"),
    "a_button_covered_at_its_centre_is_not_usable": never(
        button("pay.disabled = false", "<button id=pay disabled style='width:200px'>Pay</button><i style='position:absolute;left:60px;width:90px;height:30px'></i>"),
        element({"name": "Pay", "role": "button"}, state="usable"), "covered", one_browser=True,
    ),
    "one_below_the_fold_is_usable": Case(
        button("pay.disabled = false", "<button id=pay disabled style='margin-top:3000px'>Pay</button>"), element({"name": "Pay", "role": "button"}, state="usable"), "yes", one_browser=True
    ),
    "an_answer_of_the_wrong_type_is_no": Case(button('await fetch("/api/items?type=text/html")'), net("/api/items", contentType="JSON"), "no", "as text/html", one_browser=True),
    "the_screen_agrees_with_its_store": against(
        'cart.total = 5; cart.items.push(2); say("$5.00"); list.innerHTML += "<li>b"',
        all_of(text(from_cart("total"), scope="#out"), element({"role": "listitem"}, count=from_cart("items"))), "yes",
    ),
    "a_number_must_be_the_whole_number": against('say("40, 1.4, 4.5 and -4")', text(from_cart("total"), scope="#out"), "no", "cart.total is 4"),
    "a_number_may_be_grouped": against(f'{BILL} say("1.234,50 €")', text({"$from": {"urlContains": "/api/bill", "path": "owed"}}), "yes"),
    "fewer_rows_than_the_response_has_is_no": against(BILL, element({"role": "listitem"}, count={"$from": {"urlContains": "/api/bill", "path": "rows"}}), "no", "2 items"),
    "items_are_held_against_messages": against(
        'const feed = new EventSource("/api/feed?chunks=data:1%0A%0A|data:2%0A%0A|data:3%0A%0A"); feed.onmessage = ({data}) => { if (data > 1) list.innerHTML += "<li>b"; if (data > 2) feed.close() }',
        element({"role": "listitem"}, count={"$from": {"messages": "/api/feed"}}), "yes", "is 3",
    ),
    "data_that_is_not_there_is_unknown": against('say("4")', text(from_cart("sum")), "unknown", "not set"),
}  # fmt: skip
