"""Which changed lines have run: in a real browser, and in real Python servers."""

import json
import shutil
import subprocess
import sys
import time

import pytest

from reticle.backend.coverage.tally import tally
from reticle.model.coverage import RUN, Script
from reticle.settings import Settings
from tests.apps import serving
from tests.backend.test_tracebacks import ESBUILD, needs_esbuild
from tests.flows.pantry import click, write_flow
from tests.support.driving import GO, Driver, text

SERVER = '''"""A module."""
import os, threading


def in_a_thread():
    return {
        "a": 1,
    }


def in_a_fork():
    return 2


@staticmethod
def never(value: int):
    # A comment.
    if value:
        return 3
    else:
        pass


if not os.fork():  # First, as Python warns of a fork beside a thread, and a joined thread may not have gone yet.
    os._exit(in_a_fork())
os.wait()
thread = threading.Thread(target=in_a_thread)
thread.start()
thread.join()
print(__import__("sitecustomize").OWN)
'''
SCRIPT = """// 🙂 is two units long.
go.onclick = () => {
  if (location.search) {
    out.textContent = "Searched";
  } else {
    out.textContent = "Plain";
    location = "/next.html";
  }
};
"""
PAGE = """<button id=go>Go</button><p id=out></p><iframe src="OTHER/frame.html"></iframe>
<script src=/app.js></script>
<script>
function inline() {
  return "never";
}
window.booted = true;
</script>
"""


def git(sandbox, *words):
    subprocess.run(["git", "-c", "user.name=a", "-c", "user.email=a@localhost", *words], cwd=str(sandbox.project), check=True, stdout=subprocess.DEVNULL, env=sandbox.env)  # fmt: skip


def start_repository(sandbox):
    git(sandbox, "init", "-q")
    git(sandbox, "commit", "-q", "--allow-empty", "-m", "base")


def coverage(sandbox, **arguments):
    return json.loads(sandbox.run("call", "reticle_coverage", json.dumps(arguments)).stdout)


def test_no_repository_no_commit_and_an_unknown_revision_are_named(sandbox):
    assert coverage(sandbox)["error"] == "no_git"
    git(sandbox, "init", "-q")
    assert coverage(sandbox)["error"] == "no_commit"
    start_repository(sandbox)
    assert {coverage(sandbox, base=revision)["error"] for revision in ("nope", "--output=written")} == {"bad_revision"}
    assert not (sandbox.project / "written").exists()


def test_a_python_servers_lines_count_across_threads_and_forks_until_they_are_edited(sandbox):
    start_repository(sandbox)
    source = sandbox.project / "my server.py"
    source.write_text(SERVER)
    (sandbox.root / "sitecustomize.py").write_text("OWN = 'kept'")
    assert (coverage(sandbox)["ran"], coverage(sandbox)["missed"]) == ([], [])
    done = sandbox.run("run", "--coverage", "--", sys.executable, source.name, PYTHONPATH=str(sandbox.root))
    assert (done.stdout, done.stderr) == ("kept\n", "")
    ran = ["2", "5-8", "11-12", "15-16", "24-30"]
    assert coverage(sandbox) == {
        "ran": [f"my server.py:{line}" for line in ran],
        "missed": ["my server.py:18-19"],
        "unmeasured": [],
    }
    git(sandbox, "add", ".")
    git(sandbox, "commit", "-qm", "it")
    source.write_text("# One more line.\n" + SERVER.replace('"a": 1', '"a": 2').replace("return 2", "return 2  "))
    assert coverage(sandbox) == {"ran": [], "missed": ["my server.py:8"], "unmeasured": []}
    assert "my server.py:12-13" in coverage(sandbox, base="HEAD~")["ran"]


def test_a_part_of_a_python_statement_that_was_skipped_has_not_run(sandbox):
    start_repository(sandbox)
    (sandbox.project / "app.py").write_text(
        "found = (\n    __name__\n    or print(1)\n)\nprint(\n    'a'\n    'b'\n)\n"
    )
    sandbox.run("run", "--coverage", "--", sys.executable, "app.py")
    found = coverage(sandbox)
    assert (found["missed"], found["ran"][-1]) == (["app.py:3"], "app.py:5-8")


def test_an_import_that_vite_rewrote_has_run_unless_the_file_was_edited_since(tmp_path):
    (tmp_path / "main.js").write_text('import { a } from "./a";\na();\n')
    served = 'import { a } from "/src/a.js?t=1";\na();\n'
    script = Script("http://localhost/main.js", served, len(served), time.time() + 60)
    script.marks = bytearray([RUN] * len(served))
    script.source_map = json.dumps({"sources": ["main.js"], "sourcesContent": [served], "mappings": "AAAA;AACA"})
    assert tally(Settings(project=str(tmp_path)), {"main.js": None}, [script], {}).ran == ["main.js:1-2"]
    script.loaded_at = 0
    assert tally(Settings(project=str(tmp_path)), {"main.js": None}, [script], {}).missed == ["main.js:1"]


@pytest.mark.parametrize(
    ("file", "written", "url"),
    [
        ("main.js", "\nstart();\nadd(1);\nend();\n", "webpack://shop/./main.js?"),
        ("page.html", "<script>\nstart();\nadd({{ id }});\nend();\n</script>", "http://localhost/notes"),
    ],
)
def test_a_line_that_was_rewritten_with_no_map_is_not_missed(tmp_path, file, written, url):
    (tmp_path / file).write_text(written)
    served = "\nstart();\nrewritten(1);\nend();\n"
    script = Script(url, served, len(served), time.time() + 60)
    script.is_inline, script.marks = file == "page.html", bytearray([RUN] * len(served))
    found = tally(Settings(project=str(tmp_path)), {file: None}, [script], {})
    assert (found.ran, found.missed, found.unmeasured) == ([f"{file}:2", f"{file}:4"], [], [f"{file}:3"])


@pytest.mark.parametrize(
    ("url", "copied", "ran"),
    [("/new", "edit", ["new.html:2-4"]), ("/new", "add", []), ("/new.html", "add", ["new.html:2-4"])],
)
def test_an_inline_script_has_not_run_in_a_template_that_it_was_copied_to(tmp_path, url, copied, ran):
    served = "\nstart();\nadd();\nend();\n"
    (tmp_path / "new.html").write_text(f"<script>{served}</script>")
    (tmp_path / "copy.html").write_text(f"<script>{served.replace('add', copied)}</script>")
    script = Script(f"http://localhost{url}", served, len(served), 0)
    script.is_inline, script.marks = True, bytearray([RUN] * len(served))
    found = tally(Settings(project=str(tmp_path)), {"new.html": None, "copy.html": None}, [script], {})
    assert (found.ran, found.unmeasured[0]) == (ran, "copy.html:2-4")


@pytest.mark.browser
@pytest.mark.one_python
def test_a_browsers_lines_count_across_loads_frames_and_leases():
    files = {"app.js": SCRIPT, "index.html": PAGE, "framed.js": "window.framed = 1;\n", "unloaded.js": "run();\n"}
    with Driver("--coverage") as driver:
        start_repository(driver.sandbox)
        for name, content in files.items():
            (driver.sandbox.project / name).write_text(content, encoding="utf-8")
        served = {"/app.js": SCRIPT, "/framed.js": files["framed.js"], "/frame.html": "<script src=/framed.js></script>", "/next.html": "Next"}  # fmt: skip
        url = driver.open(PAGE, served)["url"]
        assert driver.prove(text("Next"))["pass"]
        found = driver.coverage()
        assert found["ran"] == ["app.js:2-3", "app.js:6-7", "framed.js:1", "index.html:7"]
        assert (found["missed"], found["unmeasured"]) == (["app.js:4", "index.html:4-5"], ["unloaded.js:1"])
        lease = driver.lease(action="acquire", url=f"{url}?q")["sessionId"]
        driver.act(target=GO, action="click", sessionId=lease)
        driver.lease(action="release", sessionId=lease)
        assert driver.coverage()["missed"] == ["index.html:4-5"]
        (driver.sandbox.project / "app.js").write_text(SCRIPT.replace("Plain", "Edited"), encoding="utf-8")
        assert driver.coverage()["missed"][0] == "app.js:6"


@pytest.mark.browser
@pytest.mark.one_python
def test_a_call_without_the_flag_gets_the_latest_counts_and_is_told_why_it_has_no_page():
    script = 'go.onclick = () => {\n  out.textContent = "Done";\n};\n'
    with Driver("--coverage") as driver:
        start_repository(driver.sandbox)
        (driver.sandbox.project / "app.js").write_text(script)
        driver.open("<button id=go>Go</button><p id=out></p><script src=/app.js></script>", {"/app.js": script})
        assert driver.coverage()["missed"] == ["app.js:2"]
        assert driver.prove(text("Done"))["pass"]
        assert coverage(driver.sandbox) == {"ran": ["app.js:1-2"], "missed": [], "unmeasured": []}
        refusal = json.loads(driver.sandbox.run("call", "snapshot").stdout)
        assert refusal["error"] == "no_session"
        assert "other settings (coverage)" in refusal["message"]


@pytest.mark.browser
@pytest.mark.one_python
@needs_esbuild
def test_verify_exits_3_for_a_missed_line_which_it_finds_through_a_source_map(sandbox, site):
    start_repository(sandbox)
    (sandbox.project / "main.ts").write_text("type Words = {\n  a: string;\n};\n" + SCRIPT, encoding="utf-8")
    build = [str(ESBUILD), "main.ts", "--bundle", "--minify", "--sourcemap", f"--outfile={sandbox.root}/main.js", "--log-level=error"]  # fmt: skip
    subprocess.run(build, cwd=str(sandbox.project), check=True)
    site.pages.update({f"/{name}": (sandbox.root / name).read_bytes() for name in ("main.js", "main.js.map")})
    site.pages.update(
        {"/": "<button id=go>Go</button><p id=out></p><script src=main.js></script>", "/next.html": "Next"}
    )
    write_flow(sandbox.project, "it", click(GO, text("Next")))
    done = sandbox.run("verify", site.url, "--coverage", "HEAD", "--junit", "out.xml")
    assert (done.returncode, "missed: main.ts:7\n" in done.stdout) == (3, True), done.stdout
    assert "main.ts:7" in (sandbox.project / "out.xml").read_text()


JUMPS = """function walk(items) {
  for (const item of items) {
    if (item < 0) {
      continue
    } else if (item > 9) {
      break
    }
    if (item == 2) {
      return
    }
  }
}
go.onclick = () => walk(JSON.parse(items.value))
"""


@pytest.mark.browser
@pytest.mark.one_python
@needs_esbuild
def test_a_one_word_statement_has_run_only_if_its_own_block_has():
    """esbuild maps the start of the next line, which closes the block, to that word too."""
    with Driver("--coverage") as driver:
        start_repository(driver.sandbox)
        (driver.sandbox.project / "walk.js").write_text(JUMPS)
        build = [str(ESBUILD), "walk.js", "--sourcemap=inline"]
        built = subprocess.check_output(build, cwd=str(driver.sandbox.project), universal_newlines=True)
        driver.open("<input id=items><button id=go>Go</button><script src=/built.js></script>", {"/built.js": built})
        (driver.sandbox.project / "built.js").unlink()
        for items, missed in (("[1]", [4, 6, 9]), ("[-1, 2]", [6]), ("[10]", [])):
            driver.do({"role": "textbox"}, "fill", value=items)
            driver.do(GO)
            found = driver.coverage()
            assert (found["missed"], found["unmeasured"]) == ([f"walk.js:{line}" for line in missed], [])


@pytest.mark.browser
@pytest.mark.one_python
@pytest.mark.skipif(not shutil.which("npm"), reason="npm is not on PATH")
def test_a_handler_in_a_vue_template_has_run_once_it_is_called_and_not_once_it_is_drawn():
    with Driver("--coverage") as driver:
        project = driver.sandbox.project
        serving.copy_into(project)
        (project / ".gitignore").write_text(".vite\n")
        counter = project / "src" / "vue" / "Counter.vue"
        source = counter.read_text()
        counter.write_text(source.replace(' @click="count++"', ""))
        git(driver.sandbox, "init", "-q")
        git(driver.sandbox, "add", ".")
        git(driver.sandbox, "commit", "-qm", "base")
        counter.write_text(source)
        handler = ["src/vue/Counter.vue:10"]
        with serving.vite(driver.sandbox) as url:
            driver.navigate(url=f"{url}/vue.html")
            assert driver.wait_for(predicate=text("Apples: 0"), timeout_ms=40_000)["pass"]
            assert driver.coverage() == {"ran": [], "missed": handler, "unmeasured": []}
            assert driver.prove(text("Apples: 1"), {"role": "button", "name": "Count"})["pass"]
            assert driver.coverage() == {"ran": handler, "missed": [], "unmeasured": []}
