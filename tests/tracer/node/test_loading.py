"""How the Node tracer gets into a server, and that it leaves other Node programs as they were."""

import json
import os
import shutil
import subprocess

import pytest

from reticle.backend.process import environment
from tests.support.npm import install_packages
from tests.support.tracing import Listener
from tests.tracer.node_server import FRAMEWORKS, path_with_node

pytestmark = [pytest.mark.process, pytest.mark.one_python]

IS_TRACED = "Symbol.for('reticle.tracer') in process"
ONE_REQUEST = """
const server = require("http").createServer((_, response) => response.end()).listen(0, "127.0.0.1", async () => {
  await fetch(`http://127.0.0.1:${server.address().port}/own`, { headers: { connection: "close" } });
  server.close();
});
"""


def outcome(done):
    return done.returncode, done.stdout, done.stderr


def test_run_traces_a_server_behind_npm_and_keeps_the_users_options(sandbox):
    (sandbox.project / "package.json").write_text(json.dumps({"scripts": {"dev": "node app.js"}}))
    (sandbox.project / "own.js").write_text("globalThis.own = 'loaded';")
    (sandbox.project / "app.js").write_text(ONE_REQUEST + "console.log(own);")
    with Listener(sandbox.state / "tracing") as listener:
        env = {"PATH": path_with_node(22), "NODE_OPTIONS": "--require ./own.js", "npm_config_update_notifier": "false"}
        assert outcome(sandbox.run("run", "--", "npm", "run", "--silent", "dev", **env)) == (0, "loaded\n", "")
        assert listener.ended(listener.first("begin", path="/own")["id"])[-1]["status"] == 200


def test_no_trace_leaves_it_out(sandbox):
    assert sandbox.run("run", "--no-trace", "--", "node", "-p", IS_TRACED, PATH=path_with_node(22)).stdout == "false\n"


@pytest.mark.parametrize("flags", [[], ["--coverage"]])
@pytest.mark.parametrize(
    "arguments",
    [
        ["-e", "console.log('out'); console.error(new Error('Logged').message); process.exit(7)"],
        ["-e", "new (require('node:sqlite').DatabaseSync)(':memory:').exec('SELECT 1')", "--no-warnings"],
        ["-p", "[process.eventNames(), Object.keys(globalThis), fetch.name, fs.writeFile.length, console.error.name]"],
        [str(FRAMEWORKS / "node_modules/tsx/dist/cli.mjs"), "-e", "const typed: number = 1; console.log(typed)"],
    ],
    ids=["exit", "sqlite", "globals", "tsx"],
)
def test_program_prints_and_exits_as_it_would_have(sandbox, flags, arguments):
    env = {"PATH": path_with_node(22)}
    install_packages(FRAMEWORKS)
    with Listener(sandbox.state / "tracing"):
        plain, traced = (sandbox.run("run", *how, "--", "node", *arguments, **env) for how in (["--no-trace"], flags))
    assert outcome(traced) == outcome(plain)


def test_it_loads_from_a_folder_with_an_odd_name(sandbox, monkeypatch):
    folder = sandbox.root / 'a "b" ü'
    shutil.copytree(os.path.dirname(environment._NODE_PRELOAD), str(folder))
    monkeypatch.setattr(environment, "_NODE_PRELOAD", str(folder / "preload.cjs"))
    options = environment.node_options("--no-warnings")
    assert environment.node_options(options) == options
    env = {"PATH": path_with_node(18), "NODE_OPTIONS": options}
    assert subprocess.check_output(["node", "-p", IS_TRACED], env=env) == b"true\n"


def test_child_starts_although_its_parent_joined_two_required_files(sandbox):
    """As Next 15 does."""
    (sandbox.project / "own.js").write_text("globalThis.own = 'loaded';")
    source = f"""
    const files = process.env.NODE_OPTIONS.match(/(?<=--require "?)[^ "]+/g).join(" ");
    const env = {{ ...process.env, NODE_OPTIONS: `--require=${{JSON.stringify(files)}}` }};
    child_process.spawn("node", ["-p", "`${{own}} ${{{IS_TRACED}}}`"], {{ env, stdio: "inherit" }});"""
    done = sandbox.run("run", "--", "node", "-e", source, PATH=path_with_node(22), NODE_OPTIONS="--require ./own.js")
    assert outcome(done) == (0, "loaded true\n", "")


def test_command_that_keeps_the_tracer_out_is_warned_of():
    assert "NODE_OPTIONS=--inspect reticle run" in environment.why_not_loaded(["env", "NODE_OPTIONS=--inspect", "next"])
    assert "--no-trace" in environment.why_not_loaded(["node", "--permission", "app.js"])
    assert (
        environment.why_not_loaded(["sh", "-c", 'NODE_OPTIONS="--inspect $NODE_OPTIONS" node app.js --permission'])
        is None
    )
