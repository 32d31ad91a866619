"""Markup that real apps use, and the few lines that it should come to."""

import re

import pytest

ICON = '<style>i::before { content: "\\f067" }</style><i class="fa fa-fw fa-plus"></i>'
PAGES = {
    "an_icons_glyph_is_no_part_of_a_name": (f"<button>{ICON} Add</button>", ['button "Add" []']),
    "nor_is_the_slash_before_its_alternative_text": (
        '<style>i::before { content: "\\f067" / "" }</style><button><i></i> Add</button><button><b>"a" / "b"</b></button>',
        ['button "Add" []', 'button "\\"a\\" / \\"b\\"" []'],
    ),
    "a_nameless_control_shows_its_icon": (f"<button>{ICON}</button>", ["button [] (fa-plus)"]),
    "a_nameless_control_shows_its_id": ("<input type=checkbox id=run-once>", ["checkbox [] (#run-once)"]),
    "a_buttons_wrapper_adds_nothing": ("<div style=cursor:pointer> <button>Run</button> </div>", ['button "Run" []']),
    "what_can_be_dragged_has_a_ref": ("<div style=cursor:move>inject</div>", ['clickable "inject" []']),
    "a_row_is_called_one_only_where_no_bars_say_so": (
        "<table><tr><th>Sum<tr><td><td>4<tr><td>Tea<td>2<tr aria-selected=true><td>Milk<td>2</table>",
        ["table []", " row: Sum", " row:  | 4", " Tea | 2", " row selected: Milk | 2"],
    ),
    "a_plain_item_takes_a_line": ("<ul><li><div>a.txt</div><div>now</div></ul>", ["list: listitem: a.txt | now"]),
}


@pytest.mark.parametrize("page, lines", PAGES.values(), ids=list(PAGES))
def test_snapshot(driver, page, lines):
    driver.open(page)
    assert re.sub(r"\[e\d+\]", "[]", driver.snapshot()["tree"]).splitlines() == lines
