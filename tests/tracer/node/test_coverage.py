"""Which changed lines a Node server has run."""

from types import SimpleNamespace

import pytest

from reticle.backend.coverage import node_server
from reticle.backend.coverage.tally import tally
from reticle.settings import Settings
from tests.tracer.node_server import DEV_SERVERS, dev_server, serving

pytestmark = [pytest.mark.process, pytest.mark.one_python]

APP = """\
const { parse } = JSON; // ran
function read(text) { // ran
  const value = parse(text); // ran
  return value; // unmeasured
}
function tidy(text) { // ran
  try {
    return parse(text); // ran
  } catch { // ran
    return 0; // ran
  }
}
const ROUTES = { // ran
  "/branch"(text) { // ran
    if (text === "🙂") { // ran
      return 1; // missed
    }
    return 2; // ran
  },
  "/unused"() { // missed
    return 3; // missed
  },
  "/throws"() { // ran
    try {
      read("{"); // ran
      parse("1"); // unmeasured
    } catch { // ran
      parse("2"); // ran
    }
    return 4; // ran
  },
  "/recovers"() { // ran
    tidy("{"); // ran
    debugger; // ran
    return 5; // ran
  },
  async "/later"() { // ran
    setTimeout(() => { // ran
      parse("6"); // ran
    }, 50); // ran
    await Promise.reject(new Error("No")); // ran
    return 7; // missed
  },
  "/sometimes"(text) { // ran
    parse(text); // ran
    return 8; // ran
  },
};
const serve = async ({ url, headers }) => ROUTES[url](headers.text); // ran
const http = require("node:http"); // ran
http.createServer((request, response) => serve(request).catch(String).then(() => response.end())).listen(process.env.PORT, "127.0.0.1"); // ran
"""


def recording(folder):
    return {"RETICLE_LINES_FILE": str(folder / "lines")}


def states(server, folder, file):
    """Return how each line of a file stands, as if all had changed."""
    run = SimpleNamespace(path=folder)
    found = tally(Settings(project=str(server.project)), {file: None}, [], {}, node_server.scripts_in([run]))
    by_line = {}
    for state in ("ran", "missed", "unmeasured"):
        for entry in getattr(found, state):
            numbers = [int(number) for number in entry.rpartition(":")[2].split("-")]
            by_line.update(dict.fromkeys(range(numbers[0], numbers[-1] + 1), state))
    return by_line


@pytest.mark.parametrize("node", [18, 22])
def test_each_line_is_ran_missed_or_unmeasured(node, tmp_path):
    def prepare(project):
        (project / "app.js").write_text(APP, encoding="utf-8")

    with serving("node app.js", node, prepare, **recording(tmp_path)) as server:
        for path in ("/branch", "/throws", "/recovers", "/later", "/sometimes"):
            server.call(path, headers={"text": "{"})
        server.call("/sometimes", headers={"text": "1"})
        marks = {number: line.partition("// ")[2] for number, line in enumerate(APP.splitlines(), 1)}
        assert states(server, tmp_path, "app.js") == {number: mark for number, mark in marks.items() if mark}


@pytest.mark.exhaustive
@pytest.mark.parametrize("name", DEV_SERVERS)
def test_dev_servers_lines_are_the_authors(name, tmp_path):
    with dev_server(name, **recording(tmp_path)) as server:
        for job in ("sqlite", "logs"):
            server.act(job)
        found = states(server, tmp_path, "jobs.ts")
        expected = {
            "sqlite": "ran",
            "pg": "missed",
            "throws": "missed",
            "fails": "ran",
            "is skipped": "unmeasured",
            "logs": "ran",
        }
        assert {mark: found[server.place("jobs.ts", f"; // {mark}")[1]] for mark in expected} == expected
        if server.is_next:
            assert states(server, tmp_path, "app/actions.js")[server.place("app/actions.js", "else await")[1]] == "ran"
