import json
import shutil
import sys
import sysconfig

import pytest

from reticle.editors import entry, known
from reticle.editors.config import Config

ALL = ",".join(editor.name for editor in known.EDITORS)


@pytest.fixture(autouse=True)
def activated(sandbox):
    """However the tests were started, the installed command is not on a lasting PATH."""
    sandbox.env["VIRTUAL_ENV"] = sys.prefix


@pytest.fixture
def installed(sandbox):
    """As pipx leaves it: a link in a folder that is always on the PATH."""
    (sandbox.tmp / "reticle").symlink_to(shutil.which("reticle", path=sysconfig.get_path("scripts")))
    sandbox.env["PATH"] = str(sandbox.tmp)


def files_in(sandbox):
    return {path: (path.read_bytes(), path.stat().st_ino) for path in sandbox.root.rglob("*") if path.is_file()}


def test_every_editor_gets_an_entry_and_a_second_run_changes_nothing(sandbox, monkeypatch):
    assert sandbox.run("init", "--editor", ALL, "--drive", "localhost:3000").returncode == 0
    once = files_in(sandbox)
    assert len(once) == len(known.EDITORS)
    assert sandbox.run("init", "--editor", ALL).stdout.count("nothing to change") == len(known.EDITORS)
    assert files_in(sandbox) == once
    monkeypatch.setattr("os.environ", sandbox.env)
    for editor in known.EDITORS:
        program, *words = entry.command_line(editor, Config(editor.config_path(str(sandbox.project))))
        project = editor.project_variable or str(sandbox.project)
        assert shutil.which(program, path="") == program
        assert words == ["mcp", "--project", project, "--drive", "localhost:3000"]


def test_an_entry_works_without_the_shells_folder_and_variables(sandbox):
    sandbox.run("init", "--editor", "claude-code")
    written = json.loads((sandbox.project / ".mcp.json").read_text())["mcpServers"]["reticle"]
    del sandbox.env["RETICLE_PORT"]
    assert written["env"]["RETICLE_PORT"] == str(sandbox.port)
    client = sandbox.client([written["command"], *written["args"]], "/", **{"PATH": "", **written["env"]})
    client.initialize()
    assert client.tool("reticle_sessions") == {"sessions": []}
    (sandbox.project / ".reticle.json").write_text("{")
    broken = sandbox.client([written["command"], *written["args"]], "/", **written["env"])
    broken.initialize()
    assert str(sandbox.project) in broken.tool_error("reticle_sessions")["message"]


def test_a_driver_outside_the_systems_folders_is_put_on_the_entrys_path(sandbox):
    driver = sandbox.tmp / "geckodriver"
    driver.touch(mode=0o755)
    sandbox.run("init", "--editor", "zed", "--browser", "firefox", PATH=str(sandbox.tmp), RETICLE_DRIVER_PATH="")
    written = json.loads((sandbox.project / ".zed/settings.json").read_text())["context_servers"]["reticle"]
    assert shutil.which("geckodriver", path=written["env"]["PATH"]) == str(driver)


def test_editors_are_found_by_their_folders_and_a_dry_run_writes_nothing(sandbox):
    nothing = sandbox.run("init", PATH="")
    assert nothing.returncode == 2 and "--editor" in nothing.stderr
    (sandbox.home / ".cursor").mkdir()
    dry = sandbox.run("init", "--dry-run", PATH="")
    assert dry.stdout.count("would create") == 1 and '+    "reticle": {' in dry.stdout
    assert not files_in(sandbox) and not list(sandbox.project.iterdir())


def test_a_broken_config_does_not_hold_up_the_others(sandbox):
    (sandbox.project / ".mcp.json").write_text("{,")
    run = sandbox.run("init", "--editor", "claude-code", "--editor", "opencode")
    assert run.returncode == 2 and ".mcp.json cannot be parsed" in run.stderr
    assert (sandbox.project / ".mcp.json").read_text() == "{,"
    assert (sandbox.project / "opencode.json").exists()


def test_no_credential_is_written_into_a_config(sandbox):
    grid = "http://me:hunter2@127.0.0.1:1"
    refused = sandbox.run("init", "--editor", "zed", "--grid", grid)
    assert refused.returncode == 2 and "hunter2" not in refused.stderr and not files_in(sandbox)
    secrets = {"RETICLE_GRID": grid, "RETICLE_SECRET_PASSWORD": "hunter2", "RETICLE_HTTP_TOKEN": "hunter2"}
    assert sandbox.run("init", "--editor", "zed", **secrets).returncode == 0
    assert "hunter2" not in (sandbox.project / ".zed/settings.json").read_text()


def test_the_home_folder_is_not_taken_for_a_project(sandbox):
    run = sandbox.run("init", "--editor", "gemini", HOME=str(sandbox.project))
    assert run.returncode == 2 and "home folder" in run.stderr and not files_in(sandbox)


def test_a_teammate_can_use_the_entry_where_the_editor_names_the_project(sandbox, installed):
    login = str(sandbox.project / "login.json")
    said = sandbox.run(
        "init", "--editor", "claude-code,cursor,vscode,gemini,opencode,zed", "--storage-state", login
    ).stdout
    assert (said.count("a team can commit it"), said.count("zed cannot name the project")) == (5, 1)
    assert "leaves out your shell's RETICLE_PORT" in said
    for path in sandbox.project.rglob("*.json"):
        assert (str(sandbox.root) in path.read_text()) == (".zed" in path.parts)
    written = json.loads((sandbox.project / ".mcp.json").read_text())["mcpServers"]["reticle"]
    assert written == {"type": "stdio", "command": "reticle", "args": ["mcp", "--storage-state", "login.json"]}


@pytest.mark.parametrize("variable", ["VIRTUAL_ENV", "CONDA_PREFIX"])
def test_the_path_of_an_activated_environment_does_not_count(sandbox, installed, variable):
    said = sandbox.run("init", "--editor", "claude-code", **{variable: str(sandbox.tmp)}).stdout
    assert "this machine's paths" in said and str(sandbox.project) in (sandbox.project / ".mcp.json").read_text()


def test_another_program_called_reticle_does_not_count(sandbox):
    (sandbox.tmp / "reticle").touch(mode=0o755)
    assert "this machine's paths" in sandbox.run("init", "--editor", "cursor", PATH=str(sandbox.tmp)).stdout


def test_the_skill_needs_no_editor_and_does_not_replace_one_of_the_users(sandbox):
    assert sandbox.run("init", "--skill", PATH="").stdout.count("skill: wrote") == 2
    theirs = sandbox.project / ".claude/skills/reticle/SKILL.md"
    theirs.write_text("Mine")
    run = sandbox.run("init", "--skill", "--editor", "claude-code,codex")
    assert run.returncode == 2 and theirs.read_text() == "Mine" and "skill: nothing to change" in run.stdout


@pytest.mark.parametrize(
    ("editor", "folder", "file"),
    [
        ("claude-desktop", "Packages/Claude_pzs8sxrjxfjjc/LocalCache/Roaming/Claude", "claude_desktop_config.json"),
        ("windsurf", "apps/devin", "mcp_config.json"),
    ],
)
def test_a_config_goes_where_a_newer_build_reads_it(sandbox, editor, folder, file):
    (sandbox.home / folder).mkdir(parents=True)
    places = {"LOCALAPPDATA": str(sandbox.home), "XDG_CONFIG_HOME": str(sandbox.home / "apps")}
    assert f"{editor}: created {sandbox.home / folder / file}" in sandbox.run("init", PATH="", **places).stdout
