"""The message and the line in what real overlays said, and in any text at all."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from reticle.page.frames import Overlay
from reticle.page.read.build_errors import parse

CAPTURED = {
    "vite with oxc": (
        "ROOT/src/App.jsx",
        (
            "Transform failed with 1 error:\n\n[PARSE_ERROR] Expected a semicolon\n   ╭─[ src/App.jsx:3:13 ]\n   │\n"
            " 3 │  let x = (1));\n   │             │ \n───╯"
        ),
        ("[PARSE_ERROR] Expected a semicolon", "src/App.jsx:3"),
    ),
    "svelte, which names no folder": (
        "+page.svelte:8:13",
        "ROOT/src/routes/(shop)/+page.svelte:8:13 Unexpected token\nhttps://svelte.dev/e/js_parse_error",
        ("Unexpected token", "src/routes/(shop)/+page.svelte:8"),
    ),
    "next with turbopack": (
        "./src/App.jsx (11:3)",
        "Error: Module not found: Can't resolve './nope.js'\n  10 |\n> 11 |   import(\"./nope.js\");\n     |   ^^^",
        ("Module not found: Can't resolve './nope.js'", "src/App.jsx:11"),
    ),
    "next with webpack": (
        "./src/App.jsx",
        (
            "Error:   x Expected a semicolon\n    ,-[ROOT/src/App.jsx:11:1]\n 10 | \n 11 |   let x = (1));\n"
            "    :              ^\n    `----\n\nCaused by:\n    Syntax Error"
        ),
        ("Expected a semicolon", "src/App.jsx:11"),
    ),
    "webpack": (
        "./src/App.jsx 4:0-19",
        "Module not found: Error: Can't resolve './nope.js' in 'ROOT/src'",
        ("Module not found: Error: Can't resolve './nope.js' in 'src'", "src/App.jsx:4"),
    ),
    "astro with babel": (
        "",
        "ROOT/src/App.jsx: Missing semicolon. (3:12)\n\n  2 | export function App() {\n> 3 |  let x = (1));",
        ("Missing semicolon. (3:12)", "src/App.jsx:3"),
    ),
    "nuxt": (
        "unknown file:2:11",
        "[vue/compiler-sfc] Missing semicolon. (2:11)\n\nROOT/src/App.jsx\n5  |  let x = (1));\n   |             ^",
        ("[vue/compiler-sfc] Missing semicolon. (2:11)", "src/App.jsx:5"),
    ),
    "no file": ("", "Build failed", ("Build failed", None)),
}


@pytest.mark.parametrize(("place", "text", "expected"), CAPTURED.values(), ids=list(CAPTURED))
def test_an_overlay_gives_its_message_and_line(tmp_path, place, text, expected):
    for file in ("src/App.jsx", "src/routes/+page.svelte", "src/routes/(shop)/+page.svelte"):
        (tmp_path / file).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / file).touch()
    place, text = (written.replace("ROOT", str(tmp_path)) for written in (place, text))
    assert parse(Overlay(place=place, text=text), str(tmp_path))[:2] == expected


pieces = st.lists(st.sampled_from([*"\n :|^>([\\/\0", "a.js", "12", "Error:", "\x1b[31m"])).map("".join)


@given(pieces, pieces)
def test_any_text_gives_one_line(place, text):
    assert "\n" not in parse(Overlay(title="Build Error", place=place, text=text), "/no/such/project").message
