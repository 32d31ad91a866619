import json
import shutil

from reticle.editors import entry, known
from reticle.editors.config import Config

ALL = ",".join(editor.name for editor in known.EDITORS)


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
