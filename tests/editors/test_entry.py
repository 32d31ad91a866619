import codecs
import json
import os
import stat
from pathlib import Path

import pytest

from reticle.base.errors import ReticleError
from reticle.cli import usage
from reticle.editors import entry, known
from reticle.editors.config import MAX_MEGABYTES, Config
from reticle.editors.launch import Launch

EDITORS = {editor.name: editor for editor in known.EDITORS}
OURS = {"command": "/bin/reticle", "args": ["mcp", "--project", "/app"]}


@pytest.fixture
def path(tmp_path):
    return tmp_path / "config.json"


def register(path, editor="gemini", project="/app", options=None, variables=None):
    config = Config(path)
    launch = Launch("/bin/reticle", project, options or {}, variables or {}, usage.takes_value("mcp"))
    notes = entry.register(EDITORS[editor], config, launch)
    if config.is_changed:
        config.save()
    return " ".join(notes)


def entry_in(path):
    return Config(path).value["mcpServers"]["reticle"]


@pytest.mark.parametrize(
    ("bom", "codec"),
    [(b"", "utf-8"), (codecs.BOM_UTF8, "utf-8"), (codecs.BOM_LE, "utf-16-le"), (codecs.BOM_BE, "utf-16-be")],
)
def test_the_encoding_and_line_ends_stay(path, bom, codec):
    start = bom + '{\r\n\t// café\r\n\t"theme": "☃"'.encode(codec)
    path.write_bytes(start + "\r\n}".encode(codec))
    register(path)
    assert path.read_bytes().startswith(start + ',\r\n\t"mcpServers": {\r\n\t\t"reticle"'.encode(codec))
    assert entry_in(path) == OURS


def test_an_npx_entry_keeps_its_options_variables_and_comments(path):
    path.write_text(
        """{"mcpServers": {"reticle": {
          "command": "npx", // pinned
          "args": ["--yes", "@reticlehq/server", "mcp", /* staging */ "--drive=http://a.test", "--headed", "--odd"],
          "env": {"MINE": "1"}, "timeout": 5
        }}}"""
    )
    notes = register(path, options={"--headless": None}, variables={"RETICLE_PORT": "5"})
    assert entry_in(path) == {
        "command": "/bin/reticle",
        "args": [*OURS["args"], "--drive", "http://a.test", "--headless"],
        "env": {"MINE": "1", "RETICLE_PORT": "5"},
        "timeout": 5,
    }
    assert "// pinned" in path.read_text() and "/* staging */" in path.read_text()
    assert "npx" in notes and "--headed, --odd" in notes


@pytest.mark.parametrize("old", [{"type": "http", "url": "http://localhost:4400/mcp"}, None, "npx"])
def test_an_entry_of_another_kind_is_replaced_whole(path, old):
    path.write_text(json.dumps({"mcpServers": {"reticle": old}}))
    register(path)
    assert entry_in(path) == OURS


def test_an_entry_for_all_projects_does_not_carry_options_to_another(path):
    register(path, "windsurf", "/first", {"--drive": "http://first.test"})
    assert "/first" in register(path, "windsurf")
    assert entry_in(path) == OURS


def test_what_would_keep_the_entry_from_working_is_told(path):
    servers = {"reticle": {"disabled": True}, "old": {"command": "npx", "args": ["@reticlehq/server"]}}
    path.write_text("// mine\n" + json.dumps({"mcpServers": servers}))
    notes = register(path, "claude-code")
    assert "has comments" in notes and "has comments" not in register(path, "gemini")
    assert "switched off" in notes and "'old' starts Reticle for Node" in notes


def test_a_link_is_followed_and_the_mode_stays(path, tmp_path):
    target = tmp_path / "dotfile"
    target.write_text("{}")
    target.chmod(0o660)
    path.symlink_to(target)
    register(path)
    assert path.is_symlink() and entry_in(target) == OURS
    assert stat.S_IMODE(target.stat().st_mode) == 0o660
    assert sorted(os.listdir(str(tmp_path))) == ["config.json", "dotfile"]


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b'{\n "a": 1\n "b": 2}', "line 3, column 2"),
        (b'{"a": "C:\\Users"}', "backslash"),
        (b'{"a": "caf\xe9"}', "not UTF-8"),
        (b"{}\n<<<<<<< HEAD", "line 2"),
        (b"[]", "must hold an object"),
        (b'{"mcpServers": []}', "servers by name"),
        pytest.param(b" " * (MAX_MEGABYTES * 2**20 + 1), "larger than 1 MB", id="large"),
    ],
)
def test_a_file_that_cannot_be_understood_is_left_alone(path, data, cause):
    path.write_bytes(data)
    with pytest.raises(ReticleError, match=cause):
        register(path)
    assert path.read_bytes() == data


@pytest.mark.parametrize("make", [Path.mkdir, lambda path: path.symlink_to("nowhere"), os.mkfifo])
def test_what_is_not_a_file_is_left_alone(path, make):
    make(path)
    with pytest.raises(ReticleError, match="not a file"):
        register(path)


@pytest.mark.parametrize(
    ("editor", "project"),
    [("gemini", "/a/$HOME"), ("claude-code", "/${x}"), ("opencode", "/{env:x}"), ("zed", "/\udcff")],
)
def test_a_path_that_the_editor_would_misread_is_refused(path, editor, project):
    with pytest.raises(ReticleError, match=r"variable|not text"):
        register(path, editor, project)
    assert not path.exists()


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
@pytest.mark.parametrize(
    "text",
    [
        "# note",
        'model = "x" # note\n[mcp_servers.other]\ncommand = "o"\n\n# about tui\n[tui]\nx = nan\n',
        '# note\nmcp_servers.other.command = "o"\nmodel = "x"\n',
        'mcp_servers = { other = { command = "o" } } # note\n',
        '[mcp_servers]\nreticle = { command = "npx", args = ["x", "mcp"] } # note\n',
        (
            '[mcp_servers.reticle]\ncommand = "npx" # note\nargs = [\n "#x", # inside\n "mcp",\n]\n[tui]\n'
            '[mcp_servers.reticle.env]\nMINE = "1"\n'
        ),
    ],
)
def test_toml_keeps_its_comments_and_other_tables(tmp_path, text, line_end):
    path, project = tmp_path / "config.toml", 'C:\\a "b" é'
    path.write_bytes((text + "\n").replace("\n", line_end).encode())
    register(path, "codex", project, variables={"RETICLE_PORT": "5"})
    once = path.read_bytes()
    written = Config(path).value["mcp_servers"]["reticle"]
    assert (written["args"], written["env"]["RETICLE_PORT"]) == (["mcp", "--project", project], "5")
    for kept in ("# note", "# inside", "# about tui\n[tui]", 'command = "o"', 'MINE = "1"'):
        assert (kept in text) == (kept.replace("\n", line_end).encode() in once)
    assert once.count(b"\n") == once.count(line_end.encode())
    register(path, "codex", project, variables={"RETICLE_PORT": "5"})
    assert path.read_bytes() == once


def test_comments_in_and_after_a_table_that_is_replaced_stay(tmp_path):
    path, ending = tmp_path / "config.toml", "\n# about other\n[other]\na = 1\n"
    path.write_text(f'[mcp_servers.reticle] # ours\n# why\nurl = "http://localhost:1" # port\n{ending}')
    register(path, "codex")
    assert path.read_text().startswith("[mcp_servers.reticle] # ours\n# why\n# port\ncommand")
    assert path.read_text().endswith(ending)


@pytest.mark.parametrize("words", [["/bin/bash", "-lc", ". env; reticle mcp"], ["cmd.exe", "/c", "reticle", "mcp"]])
def test_a_command_that_is_wrapped_in_a_shell_stays(path, words):
    before = json.dumps({"mcpServers": {"reticle": {"command": words[0], "args": words[1:]}}})
    path.write_text(before)
    assert "/bin/reticle mcp --project /app" in register(path)
    assert path.read_text() == before
