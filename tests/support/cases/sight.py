"""What is drawn and still cannot be seen or read, each beside the healthy pages that look most like it."""

from tests.support.cases._case import Case, never
from tests.support.driving import all_of, button, element, text

SCREEN = "position:fixed;inset:0;background:#fff"
PIXEL = "data:image/gif;base64,R0lGODlhAQABAIAAAAAAAP///ywAAAAAAQABAAACAUwAOw=="
TALL = '<div style="height:2000px"></div>'
GRID = "<div role=grid aria-rowcount=500><div role=row data-testid=row-1><button>Edit</button></div></div>"


def over(cover, below="<p id=box>"):
    """A click writes "Saved" into the box, and shows the cover."""
    page = f"{below}</p><div id=cover hidden>{cover}</div>"
    return button('box.textContent = "Saved"; cover.hidden = false', page)


def covered_start():
    """Puts the output's first word on a line of its own, under an opaque box."""
    style = "#out{position:fixed;top:100px;margin:0;width:0;font:16px/20px serif}"
    return f'<style>{style}</style><div style="{SCREEN};top:100px;height:20px"></div>'


def card(words, cover):
    return f'<div style="position:relative;width:300px"><p>{words}</p>{cover}</div>'


def each_shows(*pieces):
    """A click adds the pieces. Each is given its own words in place of WORDS, and all of those are claimed."""
    words = [f"Item {chr(ord('A') + number)}" for number in range(len(pieces))]
    html = "".join(piece.replace("WORDS", word) for piece, word in zip(pieces, words))
    page = button("all.hidden = false", f"<div id=all hidden>{html}</div>")
    return Case(page, all_of(*map(text, words)), "yes")


def none_shows(*pieces, says):
    shown = each_shows(*pieces)
    return never(shown.page, {**shown.claim, "kind": "anyOf"}, says)


def doubted(html, claim, says):
    return Case(button(html=html), claim, "unknown", says, at_timeout=True)


CASES = {
    "words_in_several_nodes_show_beside_a_covered_one": Case(
        button("out.append('Secret ', 3, '', ' in cart')", covered_start()), text("3 in cart"), "yes"
    ),
    "but_not_if_one_of_their_own_is_covered": never(
        button("out.append('Secret ', 3, ' in cart')", covered_start()), text("Secret 3"), "under"
    ),
    "text_in_the_colour_behind_it_does_not_show": none_shows(
        '<p style="color:#fff">WORDS</p>',
        '<div style="background:#123"><p><b style="color:#132435">WORDS</b></p></div>',
        '<p style="background:oklch(0.6 0.2 30);color:oklch(0.6 0.2 30)">WORDS</p>',
        '<div style="background:#000"><p style="background:#fff8;color:#888">WORDS</p></div>',
        TALL + '<p style="color:#fefefe">WORDS</p>',
        says="in the colour of what is behind it",
    ),
    "white_text_on_something_else_shows": each_shows(
        '<p style="color:#fff;background:linear-gradient(#000,#236)">WORDS</p>',
        f'<p style="color:#fff;background:url({PIXEL})">WORDS</p>',
        f'<div style="position:relative"><img src={PIXEL} width=200 height=60><b style="position:absolute;left:9px;top:9px;color:#fff">WORDS</b></div>',
        '<style>.pill::before{content:"";position:absolute;inset:0;z-index:-1;background:#000}</style><p class=pill style="position:relative;color:#fff">WORDS</p>',
        '<p style="color:#fff;text-shadow:0 0 2px #000">WORDS</p>',
        '<p style="color:#fff;mix-blend-mode:difference">WORDS</p>',
        '<p style="color:#fff;box-shadow:inset 0 0 0 99px #000">WORDS</p>',
        '<p style="color:#ccc">WORDS</p>',
        "<svg height=20 color=#fff><text y=15>WORDS</text></svg>",
        '<p style="color:#fff">WORDS</p><p>WORDS</p>',
    ),
    "white_text_shows_on_a_fixed_backdrop_and_a_dark_scheme": each_shows(
        '<div style="position:fixed;inset:0;z-index:-1;background:#024"></div>'
        + TALL
        + '<p style="color:#fff">WORDS</p>',
        '<p style="color-scheme:dark;background:Canvas;color:#fff">WORDS</p>',
    ),
    "text_under_a_loader_does_not_show": never(
        over(f'<div role=status style="{SCREEN}">Loading</div>', TALL + "<p id=box>"), text("Saved"), "Loading"
    ),
    "a_frame_under_a_loader_does_not_show": never(
        button(
            'frames[0].document.body.append("Saved"); await sleep(50); veil.hidden = false',
            f'<iframe></iframe><div id=veil hidden style="{SCREEN}"></div>',
        ),
        text("Saved"),
        "out of sight",
        needs="no tab",
    ),
    "text_under_a_loader_is_not_absent": Case(
        over(f'<div style="{SCREEN}"></div>'),
        {"kind": "anyOf", "of": [text("Saved", absent=True), {"kind": "not", "of": element({"text": "Saved"})}]},
        "unknown",
        "out of sight",
        at_timeout=True,
    ),
    "text_under_what_scrolls_with_it_does_not_show": none_shows(
        card("WORDS", '<div style="position:absolute;inset:0;background:#eee">Wait</div>'),
        card("WORDS", '<div style="position:absolute;inset:0;background:#eee;pointer-events:none"></div>'),
        '<style>.busy::after{content:"";position:absolute;inset:0;background:#fff}</style><p class=busy style="position:relative">WORDS</p>',
        # Covers are looked for in another way on a page that is not small.
        "<b></b>" * 100
        + TALL
        + card("WORDS", '<div style="position:absolute;inset:0;background:linear-gradient(#eee,#ddd)"></div>'),
        says="out of sight, under",
    ),
    "text_that_a_loader_uncovers_is_new": Case(
        button("await sleep(50); veil.remove()", f'<p>Saved</p><div id=veil style="{SCREEN};top:30px"></div>'),
        text("Saved"),
        "yes",
    ),
    "text_under_what_is_clear_or_below_it_shows": each_shows(
        card("WORDS", '<a href=# style="position:absolute;inset:0"></a>'),
        card("WORDS", '<div style="position:absolute;inset:0;background:#fff8"></div>'),
        card("WORDS", '<div style="opacity:.5"><div style="position:absolute;inset:0;background:#fff"></div></div>'),
        card("WORDS", '<div style="position:absolute;inset:0;background:linear-gradient(#fff0,#fff)"></div>'),
        card("WORDS", '<div style="position:absolute;inset:0 0 0 20px;background:#fff"></div>'),
        TALL + card("WORDS", '<div style="position:absolute;inset:0;background:#eee;z-index:-1"></div>'),
        card(
            '<b style="position:relative;z-index:1">WORDS</b>',
            '<div style="position:absolute;inset:0;background:#eee"></div>',
        ),
        '<div style="position:relative"><i style="position:absolute;inset:0;background:#eee"></i><p style="position:relative">WORDS</p></div>',
    ),
    "text_that_scrolls_out_from_under_a_header_shows": Case(
        button(
            'box.textContent = "Saved"; other.textContent = "Sent"; box.scrollIntoView()',
            '<header style="position:sticky;top:0;height:90px;background:#eee"></header><p id=box></p>'
            f'{TALL}<p id=other></p><footer style="{SCREEN};top:auto;height:90px"></footer>{TALL}',
        ),
        all_of(text("Saved"), text("Sent")),
        "yes",
    ),
    "text_under_a_popup_shows": each_shows(
        card("WORDS", '<ul role=menu style="position:absolute;inset:0;margin:0;background:#fff"></ul>'),
        card("WORDS", '<div class=toast style="position:absolute;inset:0;background:#fff">Hello</div>'),
        card("WORDS", '<div style="position:absolute;inset:0;width:99px;background:#fff">A tip</div>'),
        card("WORDS", '<div style="position:absolute;inset:0;background:#fff"><button>Close</button></div>'),
        f'<p>WORDS</p><div style="{SCREEN}"></div><div role=dialog style="position:fixed;top:0">Thanks</div>',
    ),
    "text_is_found_around_what_is_hidden_or_generated": Case(
        button(
            'out.innerHTML = "Hi <i hidden>dear </i>Ada <b>5</b> <u>Straße</u>"',
            '<style>b::before { content: "$" / "dollars" } u { text-transform: uppercase }</style>',
        ),
        all_of(text("Hi Ada"), text("Ada $5"), text("STRASSE"), text("dear Ada", absent=True)),
        "yes",
    ),
    "nothing_is_absent_from_a_canvas": doubted(
        '<canvas style="width:100%;height:90vh"></canvas>', text("Error", absent=True), "a canvas"
    ),
    "nothing_is_absent_from_a_pdf": doubted(
        '<embed type=application/pdf style="width:100%;height:90vh;display:block" src="data:application/pdf,">',
        text("Error", absent=True),
        "PDF",
    ),
    "nothing_is_absent_from_a_declared_closed_root": doubted(
        '<div><template shadowrootmode=closed><p style="height:90vh">Error</p></template></div>',
        text("Error", absent=True),
        "closed shadow root",
    ),
    "a_chart_confetti_and_an_empty_box_hide_nothing": Case(
        button(
            'say("Saved")',
            '<div style="height:90vh"></div><canvas></canvas>'
            '<canvas style="position:fixed;inset:0;width:100%;height:100%;pointer-events:none"></canvas>',
        ),
        all_of(text("Saved"), text("Error", absent=True)),
        "yes",
    ),
    "what_went_from_beside_a_canvas_is_absent": Case(
        button('say("")', '<canvas style="width:100%;height:90vh"></canvas>', 'say("Hint")'),
        text("Hint", absent=True),
        "yes",
    ),
    "an_element_with_no_box_is_worked_through_its_text": Case(
        TALL + button('say("Saved")', TALL + "<style>#go { display: contents }</style>"),
        all_of(text("Saved"), element({"css": "#go"}, state="inViewport")),
        "yes",
    ),
    "an_image_map_is_worked_through_its_areas": Case(
        button(
            html=f"{TALL}<img src={PIXEL} width=300 height=1500 usemap=#plan><map name=plan>"
            '<area shape=poly coords="0,1400,90,1400,90,1420,20,1420,20,1490,0,1490" alt=Hall href=#hall>'
            "<area shape=default alt=Garden href=#garden></map>"
        ),
        {"kind": "route", "contains": "#hall"},
        "yes",
        target={"role": "link", "name": "Hall"},
    ),
    "a_broken_picture_does_not_show": never(
        button("out.innerHTML = '<img alt=Ada src=/gone.png width=50 height=50>'"),
        element({"role": "img", "name": "Ada"}),
        "did not load",
    ),
    "a_picture_is_waited_for": Case(
        button("out.innerHTML = '<img alt=Ada src=/ada.svg?delay=100>'"),
        element({"role": "img", "name": "Ada"}),
        "yes",
        files={"/ada.svg": '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 9 9"><circle r="9"/></svg>'},
    ),
    "what_is_unlike_a_virtual_lists_rows_is_absent": Case(
        button('say("Saved")', GRID),
        all_of(text("Saved"), *(element(query, absent=True) for query in [{"testid": "hint"}, {"role": "checkbox"}])),
        "yes",
    ),
    "what_is_like_a_virtual_lists_rows_is_unknown": doubted(
        GRID,
        {
            "kind": "anyOf",
            "of": [
                element(query, absent=True) for query in [{"testid": "row-400"}, {"role": "button", "name": "Undo"}]
            ],
        },
        "not rendered",
    ),
}
