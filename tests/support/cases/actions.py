"""Each kind of input."""

from tests.support.cases._case import Case, never
from tests.support.driving import button, element, net, text

DRAWN_EDITOR = """<div>Old<textarea style="position:absolute;width:1px;height:1px;padding:0;border:0;overflow:hidden"
onpaste="say(`Pasted ` + event.clipboardData.getData(`text`)); return false"></textarea></div>"""

CASES = {
    "a_prompt_is_answered": Case(
        button('say("Hi " + prompt("Name?"))'),
        text("Hi Ada"),
        "yes",
        "Name?",
        args={"dialog": "accept", "promptText": "Ada"},
    ),
    "a_modifier_is_held": Case(
        button('say("Shift " + event.shiftKey)'), text("Shift true"), "yes", args={"modifiers": ["Shift"]}
    ),
    "a_double_click_is_one": Case(
        button(script='go.ondblclick = () => say("Twice");'), text("Twice"), "yes", action="dblclick"
    ),
    "a_hover_applies_css": Case(
        button(html="<style>#tip{display:none} #go:hover ~ #tip{display:block}</style><p id=tip>Tip</p>"),
        text("Tip"),
        "yes",
        action="hover",
        needs="real input",
    ),
    "enter_submits": Case(
        button(html='<form onsubmit="say(`Sent`); return false"><input aria-label=Name></form>'),
        text("Sent"),
        "yes",
        target={"label": "Name"},
        action="press",
        args={"key": "Enter"},
    ),
    "filling_wakes_a_filter_that_listens_for_keys": Case(
        button(html='<input aria-label=Name onkeyup="say(`Finding ` + this.value)">'),
        text("Finding Ada"),
        "yes",
        target={"label": "Name"},
        action="fill",
        args={"value": "Ada"},
    ),
    "a_download_is_a_request": Case(
        '<a href="/api/export" download>Go</a>', net("/api/export"), "yes", target={"role": "link"}, needs="no tab"
    ),
    "typing_sends_each_key": Case(
        button(html='<input aria-label=Name value=a onkeyup="say(this.value)">'),
        text("aB ü"),
        "yes",
        target={"label": "Name"},
        action="type",
        args={"text": "B ü"},
    ),
    "a_styled_over_checkbox_is_worked_through_its_label": Case(
        '<label><input type=checkbox style="display:none">Agree</label>',
        element({"role": "checkbox", "name": "Agree"}, state="checked"),
        "yes",
        target={"role": "checkbox"},
        action="check",
    ),
    "an_aria_combobox_is_selected_from": Case(
        button(
            html='<div role=combobox aria-label=Size tabindex=0 onclick="list.hidden = false">S</div><ul id=list role=listbox hidden><li role=option onclick="say(`Large it is`)">Large</ul>'
        ),
        text("Large it is"),
        "yes",
        target={"role": "combobox"},
        action="select",
        args={"value": "Large"},
    ),
    "a_select_is_worked_through_its_transparent_input": Case(
        button(
            html='<div onclick="list.hidden = false"><div style="position:absolute;opacity:0;z-index:-1">'
            "<input role=combobox readonly aria-label=Size></div>Small</div>"
            '<ul id=list role=listbox hidden><li role=option onclick="say(`Large it is`)">Large</ul>'
        ),
        text("Large it is"),
        "yes",
        target={"role": "combobox"},
        action="select",
        args={"value": "Large"},
    ),
    "a_transparent_search_box_is_not_visible": never(
        button(html='<div>Menu <input role=combobox style="opacity:0"></div>'), element({"role": "combobox"}), "hidden"
    ),
    "an_option_that_is_drawn_with_no_role_is_selected": Case(
        button(
            html='<p>Large</p><div role=combobox tabindex=0 onclick="list.hidden = false">Small</div><div id=list hidden>'
            '<div role=listbox style="width:0;height:0;overflow:hidden"><div role=option>Small</div></div>'
            '<div><div>Small</div><div onclick="say(`Large it is`)"><span>Large</span></div></div></div>'
        ),
        text("Large it is"),
        "yes",
        target={"role": "combobox"},
        action="select",
        args={"value": "Large"},
    ),
    "an_editor_is_filled_through_its_hidden_textarea": Case(
        button(html=DRAWN_EDITOR),
        text("Pasted a b"),
        "yes",
        target={"role": "textbox"},
        action="fill",
        args={"value": "a\nb"},
    ),
    "a_hidden_textarea_does_not_tell_its_editors_value": Case(
        button(html=DRAWN_EDITOR), element({"role": "textbox"}, value="Old"), "unknown", "not rendered", at_timeout=True
    ),
    "a_hidden_file_input_takes_an_upload": Case(
        button(html='<input type=file hidden data-testid=pick onchange="this.files[0].text().then(say)">'),
        text("Zoë"),
        "yes",
        target={"testid": "pick"},
        action="upload",
        args={"name": "a.txt", "content": "Zoë"},
    ),
    "a_pointer_drag_arrives": Case(
        button(
            html='<p id=zone style="margin-top:99px">Zone</p>',
            script='go.onpointerdown = () => { zone.onpointerup = () => say("Dropped") };',
        ),
        text("Dropped"),
        "yes",
        action="drag",
        args={"to": {"text": "Zone"}},
    ),
    "an_html_drag_carries_its_data": Case(
        button(
            html='<p draggable=true ondragstart="event.dataTransfer.setData(`text`, `Moved`)">Card</p><p ondragover="return false" ondrop="say(event.dataTransfer.getData(`text`))">Zone</p>'
        ),
        text("Moved"),
        "yes",
        target={"text": "Card"},
        action="drag",
        args={"to": {"text": "Zone"}},
    ),
}
