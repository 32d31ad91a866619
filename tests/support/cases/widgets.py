"""The mechanisms by which real widgets differ from plain controls, each beside the plain page that looks most like it."""

from tests.support.cases._case import Case, never
from tests.support.driving import CLEAN, GO, all_of, button, element, text

TALL = '<div style="height:2000px"></div>'
FIELD = {"role": "textbox"}
TELL = "oninput = (e) => say(`Got ${e.target.value}.`);"
DELETE = '<button autofocus onclick="say(`Deleted`)">Delete</button>'
EXPENSES = "".join(
    f"<tr><td>{name}<td><button onclick=\"say('Withdrew {name}')\">Withdraw</button>"
    for name in ("Taxi home", "Taxi", "Hotel")
)
CARDS = EXPENSES.replace("<tr><td>", "</div><div class=card><b>").replace("<td>", "</b>")
WITHDRAW = {"role": "button", "name": "Withdraw"}
SORT = """[...grid.children].sort((a, b) => a.textContent.localeCompare(b.textContent))
  .forEach((row, place) => row.style.translate = `0 ${place * 30}px`)"""
ROWS = "".join(
    f'<div role=row style="position:absolute;translate:0 {30 * place}px">{name}</div>'
    for place, name in enumerate(["Pear", "Apple", "Mango"])
)
GRID = f'<div id=grid role=grid style="position:relative;height:90px">{ROWS}</div>'
EDITOR = """<div style="position:relative;height:80px"><div id=sink role=textbox tabindex=0
  style="position:absolute;width:0;height:18px;overflow:hidden"></div></div>"""
EDIT_CONTEXT = """const model = sink.editContext = new EditContext({text: "old"});
sink.onkeydown = (e) => { if (e.ctrlKey && e.key == "a") { e.preventDefault(); model.updateSelection(0, 3) } };
model.ontextupdate = () => say(`Got ${model.text}.`)"""
SLOTS = """const align = () => { const at = (code.value + "_").indexOf("_"); code.setSelectionRange(at, at) };
code.onfocus = () => setTimeout(align);
code.onkeydown = (e) => { if (e.key.length > 1 || e.ctrlKey) return; e.preventDefault();
  code.value = code.value.replace("_", e.key); align(); say(`Got ${code.value}.`) };
code.oninput = () => { code.value = "____" }"""
NEXT_BOX = "oninput = (e) => { e.target.nextSibling?.focus(); say(`Got ${[...pin.children].map((it) => it.value)}.`) }"
TAGS = "tag.oninput = () => { tags.append(tag.value.replace(',', ';')); tag.value = '' }"
REDRAW = "form.oninput = (e) => { say(`Got ${e.target.value}.`); form.innerHTML = '<input aria-label=Street>' }"


def shows(html, words, verified="yes"):
    page = button(f"out.innerHTML = `{html}`")
    return Case(page, text(words), verified, at_timeout=verified != "yes", one_browser=True)


def editing(html, script, claim, action="fill", verified="yes", target=FIELD, says="", **args):
    page = button("", html, script)
    return Case(page, claim, verified, says, target=target, action=action, args=args, at_timeout=verified != "yes")


def pressing_go(html, script, says):
    page = button("", html, script).replace("<button id=go>Go</button>", "", 1)
    return Case(page, CLEAN, "error", says, action="press", args={"text": "Enter"}, at_timeout=True)


def far_down(style, script="", **more):
    far = f'<div id=box style="{style}">{TALL}<button onclick="say(`Booked`)">Book</button></div>'
    return Case(button("", far, script), text("Booked"), target={"name": "Book"}, **more)


def withdrawing(html, scope, name):
    return Case(button("", html), text(f"Withdrew {name}"), "yes", target={**WITHDRAW, "scope": scope})


PANEL = "position:fixed;inset:80px;overflow:"
CASES = {
    "a_number_is_not_in_a_longer_one": shows("230 results", "0 results", "no"),
    "nor_in_a_decimal": shows("Total 12.50", "Total 12", "no"),
    "nor_after_a_separator": shows("1,250 results", "250 results", "no"),
    "nor_across_a_comment": shows("23<!-- -->0 results", "0 results", "no"),
    "a_number_may_end_a_sentence": shows("Total 12. Thanks", "Total 12"),
    "a_word_is_not_in_a_longer_one": shows("unpublished", "published", "no"),
    "a_match_may_end_inside_a_word": shows("Published", "Publish"),
    "an_elements_edge_is_a_words_edge": shows("<b>3</b><b>0 results</b>", "0 results"),
    "a_script_with_no_spaces_matches_anywhere": shows("已保存成功", "保存"),
    "a_name_is_not_in_a_longer_word": Case(
        button("", "<button>Unpublish</button>"), CLEAN, "error", "no visible", target={"name": "Publish"}, at_timeout=True
    ),
    "a_name_may_follow_an_icon": Case(
        button("", '<button onclick="say(`Made`)"><i>add</i>New note</button>'),
        text("Made"),
        "yes",
        target={"role": "button", "name": "New note"},
    ),
    "an_icon_goes_by_its_title": Case(
        button("", '<button title=Discard onclick="say(`Gone`)">🗑</button>'),
        text("Gone"),
        "yes",
        target={"role": "button", "name": "Discard"},
    ),
    "an_inert_button_takes_no_key": pressing_go(f"{DELETE}<div inert><button id=go>Go</button></div>", "", "inert"),
    "nor_one_behind_a_modal": pressing_go(
        f"<button id=go>Go</button><dialog id=ask>{DELETE}</dialog>", "ask.showModal()", "covered"
    ),
    "nor_one_outside_a_focus_trap": pressing_go(
        f"<button id=go>Go</button><div id=ask>{DELETE}</div>",
        "go.onfocus = () => ask.firstChild.focus()",
        "did not take the focus",
    ),
    "a_key_at_what_cannot_have_the_focus_goes_to_the_page": editing(
        f"{DELETE}<canvas></canvas>",
        "onkeydown = (e) => say(`On ${e.target.localName}`)",
        text("On body"),
        "press",
        target={"css": "canvas"},
        text="Enter",
    ),
    "an_inert_button_is_not_enabled": never(button("go.inert = true"), element(GO, state="enabled")),
    "a_box_that_hides_its_overflow_is_not_scrolled": far_down(
        PANEL + "hidden", verified="error", says='reach by <div id=\\\\\\"box', at_timeout=True
    ),
    "one_that_scrolls_is": far_down(PANEL + "auto", verified="yes"),
    "so_is_one_that_a_script_scrolls_by_the_wheel": far_down(
        PANEL + "hidden", "box.onwheel = (e) => box.scrollTop += Math.min(e.deltaY, 400)", verified="yes"
    ),
    "a_page_with_a_scroll_lock_is_not_scrolled": far_down(
        "", "document.body.style.overflow = 'hidden'", verified="error", says="reach by <body>", at_timeout=True
    ),
    "an_editor_on_an_edit_context_is_filled": editing(EDITOR, f"if (window.EditContext) {{ {EDIT_CONTEXT} }}", text("Got new."), value="new")._replace(one_browser=True),
    "a_mask_that_reads_keys_is_filled": editing("<input id=code value=____>", SLOTS, text("Got 4815."), value="4815"),
    "and_typed_into": editing("<input id=code value=____>", SLOTS, text("Got 4815."), "type", text="4815"),
    "a_plain_field_is_typed_onto": editing("<input value=Elm onfocus=select()>", TELL, text("Got Elm Row."), "type", text=" Row"),
    "a_fill_follows_the_focus": editing(f"<p id=pin>{'<input maxlength=1>' * 3}</p>", NEXT_BOX, text("Got 4,8,1."), target={**FIELD, "nth": 0}, value="481"),
    "a_field_of_tags_is_filled_once": editing("<p id=tags>Tags:</p><input id=tag>", TAGS, all_of(text("Tags:red;"), text(";red", absent=True)), value="red,"),
    "a_field_that_takes_nothing_is_no_fault_of_the_app": editing("<input oninput=\"value = ''\">", "", text("Found"), verified="unknown", says="not all that it was given", value="Elm"),
    "one_that_took_the_text_is": editing("<input oninput=\"value = value.toUpperCase()\">", "", text("Found"), verified="no", says="holds 'ELM'", value="Elm"),
    "a_maxlength_is_named": editing("<input maxlength=2>", TELL, text("Got Elm."), verified="no", says="maxlength is 2", value="Elm"),
    "a_redraw_that_takes_the_focus_is_said": editing("<p id=form><input aria-label=Street>", REDRAW, text("Got Elm."), "type", "unknown", says="lost the focus", text="Elm"),
    "a_read_only_field_shows_text": Case(button("link.value = 'Share this'", "<input id=link readonly>"), text("Share this"), "yes"),
    "unless_it_was_typed_there": editing("<input name=title>", "oninput = (e) => e.target.disabled = true", text("Milk"), verified="no", value="Milk"),
    "rows_are_read_as_they_show": Case(button(SORT, GRID), text("Apple Mango Pear"), "yes"),
    "and_counted_so": Case(button(SORT, GRID), text("Apple", scope={"role": "row", "nth": 0}), "yes"),
    "and_not_in_the_trees_order": never(button(SORT, GRID), text("Pear Apple Mango")),
    "a_scope_is_a_row": withdrawing(f"<table>{EXPENSES}</table>", {"role": "row", "name": "Hotel"}, "Hotel"),
    "of_two_rows_it_is_the_one_with_those_very_words": withdrawing(f"<table>{EXPENSES}</table>", {"role": "row", "name": "Taxi"}, "Taxi")._replace(claim=all_of(text("Withdrew Taxi"), text("Withdrew Taxi home", absent=True))),
    "a_scope_is_a_card_with_no_role": withdrawing(f"<div><div>{CARDS}</div></div>", {"text": "Hotel"}, "Hotel"),
    "several_matches_are_told_by_their_rows": Case(button("", f"<table>{EXPENSES}</table>"), CLEAN, "error", 'in row \\\\\\"Hotel', target=WITHDRAW, at_timeout=True),
    "a_hidden_message_is_said_to_be_there": never(button("", "<p hidden>Saved!</p>"), text("Saved"), "there but hidden"),
    "hidden_source_is_not": never(button("", "<pre hidden>flash('Saved')</pre>"), text("Saved"), "does not show"),
    "hidden_text_is_not_said_to_show": Case(button("out.hidden = true; say('Saved')"), text("Saved", visible=False), "yes", "is there, hidden"),
}  # fmt: skip
