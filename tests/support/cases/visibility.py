"""What a person would see."""

from tests.support.cases._case import Case, never
from tests.support.driving import all_of, button, element, text


def written_in(html):
    """A click puts "Saved" into the element whose id is box."""
    return button('box.textContent = "Saved"', html)


def unseen(html, says=""):
    return never(written_in(html), text("Saved"), says)


def seen(html):
    return Case(written_in(html), text("Saved"), "yes")


def scroller(height, rows, below=""):
    return f'<div style="height:200px;overflow:auto"><div style="height:{height}px;position:relative">{rows}</div>{below}</div>'


ROWS = "".join(f'<div style="position:absolute;top:{30 * n}px;height:30px">Row {n}</div>' for n in range(8))
VIRTUAL = scroller(30000, ROWS)
LONG_EDITOR = VIRTUAL.replace('relative"', 'relative" contenteditable')
SCATTERED = "".join(f'<div style="position:absolute;top:{99 * n}px;left:{40 * n}px">Node</div>' for n in range(5))
SLIDES = """<div style="width:300px;overflow:hidden"><div id=track style="display:flex">
<p style="flex:0 0 100%">One<p style="flex:0 0 100%">Two<p style="flex:0 0 100%">Three</div></div>"""
FLIP_CARD = """<style>#card p { position: absolute; backface-visibility: hidden }</style>
<div id=card style="position:relative;height:50px;transform-style:preserve-3d"><p>Front<p style="transform:rotateY(180deg)">Back</div>"""
FADING = "<style>@keyframes toast { 0%, to { opacity: 0 } 20%, 80% { opacity: 1 } }</style>"

CASES = {
    "text_spans_inline_tags": Case(
        button('out.innerHTML = "Hi <b>Ad</b>a,&nbsp;\\n welcome"'), text("Hi Ada, welcome"), "yes"
    ),
    "text_may_be_as_css_shows_it": Case(
        button('say("Saved")', "<style>p{text-transform:uppercase}</style>"), text("SAVED"), "yes"
    ),
    "case_counts": never(button('say("saved")'), text("Saved"), "nearest"),
    "transparent_text_does_not_show": never(button('out.style.opacity = 0; say("Saved")'), text("Saved"), "hidden"),
    "collapsed_text_does_not_show": never(
        button('inner.textContent = "Saved"', '<div style="height:0;overflow:hidden"><p id=inner></p></div>'),
        text("Saved"),
    ),
    "closed_details_do_not_show": never(
        button('more.append("Saved")', "<details id=more><summary>More</summary></details>"), text("Saved")
    ),
    "text_off_the_page_does_not_show": never(
        button('out.style.cssText = "position:absolute;left:-9999px"; say("Saved")'), text("Saved")
    ),
    "text_spans_boxes_that_touch": Case(
        button('out.innerHTML = "<b>$</b><b>42</b>"', "<style>p { display: flex }</style>"), text("$42"), "yes"
    ),
    "text_does_not_span_a_gap": never(
        button('out.innerHTML = "<b>4</b><b>2</b>"', "<style>p { display: flex; gap: 9px }</style>"), text("42")
    ),
    "a_closed_drawer_does_not_show": never(
        written_in('<div style="overflow:hidden;width:200px"><p id=box style="transform:translateX(100%)"></div>'),
        text("Saved"),
        "hidden",
    ),
    "a_pictures_description_does_not_show": never(written_in("<svg><desc id=box></desc></svg>"), text("Saved")),
    "what_is_fixed_in_a_transformed_box_shows": Case(
        written_in('<div style="margin-top:3000px;transform:scale(1)"><p id=box style="position:fixed;top:0"></div>'),
        text("Saved"),
        "yes",
    ),
    "the_start_of_a_reversed_list_shows": Case(
        written_in(
            '<div style="height:50px;overflow:auto;display:flex;flex-direction:column-reverse"><p style="flex:none;height:2000px"><p id=box style="transform:scale(1)"></div>'
        ),
        text("Saved"),
        "yes",
    ),
    "a_collapsed_box_with_a_border_shows_nothing": unseen(
        '<div style="max-height:0;overflow:hidden;border:1px solid"><p id=box></div>'
    ),
    "text_scaled_to_nothing_does_not_show": unseen('<p id=box style="scale:0">'),
    "text_clipped_to_nothing_does_not_show": unseen('<p id=box style="clip-path:inset(0 100% 0 0)">'),
    "text_pushed_off_the_page_does_not_show": unseen('<p id=box style="position:relative;left:-9999px">'),
    "text_indented_off_the_page_does_not_show": unseen('<p id=box style="text-indent:-9999px">'),
    "text_indented_out_of_its_box_does_not_show": unseen(
        '<p style="text-indent:100%;white-space:nowrap;overflow:hidden;width:200px"><b id=box></b>'
    ),
    "indented_text_that_hangs_out_shows": seen('<p id=box style="margin-left:200px;text-indent:-100px">'),
    "a_box_that_contains_its_size_and_paint_shows_nothing": unseen('<div style="contain:strict"><p id=box></div>'),
    "what_is_below_a_box_that_contains_its_paint_does_not_show": unseen(
        '<div style="height:40px;contain:paint"><p>a<p>b<p id=box></div>'
    ),
    "a_box_that_contains_its_paint_shows_what_fits": seen('<div style="contain:content"><p>a<p id=box></div>'),
    "a_translated_drawer_does_not_show": unseen(
        '<div style="overflow:hidden;width:200px"><p id=box style="translate:100% 0"></div>'
    ),
    "text_with_no_ink_does_not_show": unseen('<p id=box style="color:transparent">'),
    "gradient_text_shows": seen(
        '<p style="color:transparent;background:linear-gradient(red,blue);background-clip:text"><b id=box></b>'
    ),
    "what_is_below_a_clamp_does_not_show": unseen(
        '<div style="max-height:40px;overflow:hidden"><p>a<p>b<p id=box></div>'
    ),
    "what_a_custom_scrollbar_reaches_shows": seen(
        '<div style="position:relative;height:40px;overflow:hidden"><p>a<p>b<p id=box></div>'
    ),
    "a_far_column_of_a_tables_header_shows": seen(
        '<div style="width:200px;overflow:hidden"><table width=900><th width=800>a<th id=box></table></div>'
    ),
    "a_cell_scaled_to_nothing_does_not_show": never(
        button('cell.textContent = "Saved"', '<table><td>a<td id=cell style="transform:scale(0)"></table>'),
        text("Saved"),
        "hidden",
    ),
    "a_wide_column_is_no_slide": seen(
        '<div style="width:200px;overflow:hidden"><table width=900><th width=400>a<th id=box></table></div>'
    ),
    "a_carousel_shows_one_slide": Case(
        button('track.style.transform = "translateX(-200%)"', SLIDES),
        all_of(text("Three"), text("One", absent=True), text("Two", absent=True)),
        "yes",
    ),
    "a_card_shows_one_face": Case(
        button('card.style.transform = "rotateY(180deg)"', FLIP_CARD),
        all_of(text("Back"), text("Front", absent=True)),
        "yes",
    ),
    "a_frame_with_no_size_shows_nothing": never(
        button('frames[0].document.body.append("Saved")', '<iframe style="width:0;height:0;border:0"></iframe>'),
        text("Saved"),
    ),
    "accents_and_direction_marks_do_not_matter": Case(
        button(r'say("Hi \u2068Zoe\u0308\u2069!")'), text("Hi Zoë!"), "yes"
    ),
    "a_field_may_be_named_as_a_property_is": Case(
        button(
            html="<form><input name=labels><input name=matches><p id=box></p></form>", onclick='box.append("Saved")'
        ),
        all_of(text("Saved", scope="form"), element({"label": "Tags"}, absent=True)),
        "yes",
    ),
    "a_toast_that_fades_in_and_out_counts": Case(
        button('say("Saved"); out.style.animation = "toast 1s both"', FADING), text("Saved"), "yes", "came and went"
    ),
    "a_fade_in_is_waited_for": Case(
        button('say("Saved"); out.animate({opacity: [0, 0, 1]}, 300)'), text("Saved"), "yes"
    ),
    "a_toast_counts": Case(button('say("Saved"); await sleep(60); say("")'), text("Saved"), "yes", "came and went"),
    "what_held_before_is_unknown": Case(button(html="<p>Saved</p>"), text("Saved"), "unknown", "before"),
    "what_went_away_is_new": Case(
        button("row.remove()", "<p id=row>Ada</p><p>Bob</p>"), all_of(text("Ada", absent=True), text("Bob")), "yes"
    ),
    "a_partial_name_does_not_stand_in_for_one_that_went": Case(
        button("bob.remove()", "<a id=bob href=#>bob</a> <a href=#>bobby</a>"),
        element({"role": "link", "name": "bob"}, absent=True),
        "yes",
    ),
    "an_empty_live_region_is_no_match": never(
        button(html='<div role=alert style="height:20px"></div>'), element({"role": "alert"})
    ),
    "a_missing_scope_is_unknown": Case(
        button(), text("Error", absent=True, scope="#typo"), "unknown", "#typo", at_timeout=True
    ),
    "an_unrendered_row_is_unknown": Case(
        button(html=VIRTUAL), text("Row 400", absent=True), "unknown", "scroll_to", at_timeout=True
    ),
    "reused_rows_are_a_virtual_list_too": Case(
        button(html=VIRTUAL, script='const list = document.querySelector("div div"); list.prepend(list.lastChild)'),
        text("Row 500"),
        "unknown",
        "not rendered",
        at_timeout=True,
    ),
    "a_diagram_is_not_a_virtual_list": never(button(html=scroller(3000, SCATTERED)), text("Saved")),
    "a_list_above_a_picture_is_not_virtual": never(
        button(html=scroller(200, "<p>Row</p>" * 6, "<canvas height=2000></canvas>")), text("Saved")
    ),
    "an_editors_unrendered_lines_hide_no_button": never(
        button(html=LONG_EDITOR), element({"role": "button", "name": "Undo"})
    ),
    "a_partly_rendered_editors_value_is_unknown": Case(
        button(html=LONG_EDITOR),
        element({"role": "textbox"}, value="Row 500"),
        "unknown",
        "not rendered",
        at_timeout=True,
    ),
    "an_editors_value_may_have_lines": Case(
        "<div contenteditable>Old</div>",
        element({"role": "textbox"}, value="a\nb"),
        "yes",
        target={"role": "textbox"},
        action="fill",
        args={"value": "a\nb"},
    ),
    "a_hidden_frame_shows_nothing": never(
        button('box.hidden = true; box.srcdoc = "Saved"', "<iframe id=box></iframe>"), text("Saved")
    ),
    "a_closed_shadow_root_is_read": Case(
        button('host.attachShadow({mode: "closed"}).innerHTML = "<p>Saved</p>"', "<div id=host></div>"),
        text("Saved"),
        "yes",
    ),
}
