"""The stop hook, as each editor calls it, and its installation."""

import json
import subprocess

import pytest

from reticle.files import jsonc
from reticle.proof import history
from reticle.proof.gate import MAX_HOLDS_IN_A_ROW
from tests.backend.test_coverage import git, start_repository
from tests.support.sandbox import RETICLE

CLAUDE = {"hook_event_name": "Stop", "stop_hook_active": False}


@pytest.fixture
def project(sandbox):
    start_repository(sandbox)
    (sandbox.project / "src").mkdir()
    return sandbox.project


def stop(sandbox, event=CLAUDE, flags=(), encoding="utf-8"):
    """Return what the gate tells the editor, which runs it anywhere."""
    place = {} if "workspace_roots" in event else {"cwd": str(sandbox.project / "src")}
    sent = json.dumps({**event, **place}).encode(encoding)
    done = subprocess.run([*RETICLE, "gate", *flags], input=sent, env=sandbox.env, cwd=str(sandbox.root), stdout=subprocess.PIPE, check=True)  # fmt: skip
    return json.loads(done.stdout or "{}")


def test_it_holds_once_for_each_state_of_the_apps_code_and_starts_nothing(sandbox, project):
    for name in ("README.md", "test_app.py", "app.py"):
        (project / name).write_text("# Only a comment.\n" if name == "app.py" else "run()\n")
    assert stop(sandbox) == {}
    for code, is_held in (("a()", True), ("a()", False), ("b()", True), ("a()", False)):
        (project / "app.py").write_text(code)
        assert ("app.py" in stop(sandbox).get("reason", "")) == is_held
    assert not sandbox.processes()


def test_an_agent_that_edits_after_each_hold_is_let_go_in_the_end(sandbox, project):
    holds = []
    for number in range(MAX_HOLDS_IN_A_ROW + 1):
        (project / "app.py").write_text(f"print({number})")
        holds.append(bool(stop(sandbox)))
    assert holds == [True] * MAX_HOLDS_IN_A_ROW + [False]


def test_each_editor_is_answered_in_its_own_words(sandbox, project):
    cursor = {"hook_event_name": "stop", "workspace_roots": [str(project)], "status": "completed"}
    answers = []
    for number, event in enumerate(
        [CLAUDE, {"hook_event_name": "AfterAgent"}, cursor, {**cursor, "status": "aborted"}]
    ):
        (project / "app.py").write_text(f"print({number})")
        told = stop(sandbox, event, encoding="utf-8-sig")
        answers.append((sorted(told), told.get("decision")))
    held = ["decision", "reason"]
    assert answers == [(held, "block"), (held, "deny"), (["followup_message"], None), ([], None)]


def test_whatever_fails_in_the_gate_lets_the_agent_go(sandbox, project, monkeypatch):
    (project / "app.py").write_text("run()")
    assert stop(sandbox, flags=["--nonsense"]) == {}
    (project / ".reticle.json").write_text("{")
    assert stop(sandbox) == {}
    (project / ".reticle.json").unlink()
    monkeypatch.setattr("os.environ", sandbox.env)
    path = history.path_of(str(project))
    path.parent.mkdir()
    path.write_text("It is not a database. " * 100)
    assert stop(sandbox) == {}
    assert "delete it" in sandbox.run("proof").stderr


@pytest.mark.parametrize(
    ("editor", "file", "event", "own"),
    [
        ("claude-code", ".claude/settings.json", "Stop", {"hooks": [{"type": "command", "command": "make lint"}]}),
        ("codex", ".codex/hooks.json", "Stop", {"hooks": [{"type": "command", "command": "make lint"}]}),
        ("gemini", ".gemini/settings.json", "AfterAgent", {"hooks": [{"type": "command", "command": "make lint"}]}),
        ("cursor", ".cursor/hooks.json", "stop", {"command": "make lint"}),
    ],
)
def test_init_adds_it_once_and_keeps_the_users_hooks_and_comments(sandbox, editor, file, event, own):
    path = sandbox.project / file
    path.parent.mkdir()
    path.write_text(f'{{\n  "hooks": {{\n    "{event}": [\n      // Ours.\n      {json.dumps(own)}\n    ]\n  }}\n}}\n')
    assert [sandbox.run("init", "--editor", editor, "--gate").returncode for _ in range(2)] == [0, 0]
    theirs, ours = jsonc.read(path.read_text())["hooks"][event]
    assert theirs == own and "// Ours." in path.read_text()
    command = ours.get("hooks", [ours])[0]["command"]
    git(sandbox, "init", "-q")
    subprocess.run(command, shell=True, cwd=str(sandbox.project), env=sandbox.env, input=b"{}", check=True)
    assert command.endswith("reticle gate")
    assert json.loads((sandbox.project / ".reticle.json").read_text()) == {"coverage": True}
