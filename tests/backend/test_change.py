"""What counts as the change: which lines survive an edit, and which files of a repository are the app's."""

import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from reticle.backend.coverage.app_files import is_code
from reticle.backend.coverage.edits import kept_lines
from tests.backend.test_coverage import coverage, git, start_repository
from tests.support.driving import GO, Driver, text
from tests.support.sandbox import RETICLE

LINES = st.lists(st.integers(0, 400), max_size=30).map(lambda lines: [line for line in lines for line in range(line, line + 20)])  # fmt: skip


@given(LINES, LINES)
def test_kept_lines_are_equal_and_in_order(then, now):
    kept = sorted(kept_lines(then, now).items())
    assert all(then[old - 1] == now[new - 1] for old, new in kept)
    assert all(earlier[1] < later[1] for earlier, later in zip(kept, kept[1:]))


@pytest.mark.parametrize("period", [3, 20_000])
def test_a_long_file_keeps_all_but_its_edited_lines(period):
    then = [line % period for line in range(20_000)]
    now = [-1 if line in (5, 9000, 19_990) else value for line, value in enumerate(then)]
    assert len(kept_lines(then, now)) >= len(then) - 12


@pytest.mark.parametrize(
    ("file", "counts"),
    [
        ("src/routes/tests/+page.svelte", True),
        ("app/tests/page.tsx", True),
        ("templates/tests/list.html", True),
        ("tests/routes/helper.js", False),
        ("app/tests/factories.py", False),
        ("src/routes/tests/page.test.js", False),
        ("shop/migrations/0001.py", False),
        ("shop/generated_api.ts", False),
    ],
)
def test_which_files_are_the_apps(tmp_path, file, counts):
    assert is_code(str(tmp_path), file, ["migrations/", "**/generated_*"]) == counts


def test_a_sibling_package_and_a_submodule_are_part_of_the_change(sandbox):
    root = sandbox.project
    for folder in ("web", "shared", "vendored"):
        (root / folder).mkdir()
        (root / folder / f"{folder}.py").write_text("A = 1\n")
    for words in (["init", "-q"], ["add", "."], ["commit", "-qm", "base"]):
        git(sandbox, "-C", "vendored", *words)
    start_repository(sandbox)
    git(sandbox, "submodule", "add", "./vendored", "vendored")
    git(sandbox, "add", ".")
    git(sandbox, "commit", "-qm", "all")
    for folder in ("shared", "vendored"):
        (root / folder / f"{folder}.py").write_text("A = 1\nB = 2\n")
    command = [*RETICLE, "run", "--coverage", "--", sys.executable, "-B", "-c", "import shared"]
    subprocess.run(command, cwd=str(root / "web"), env={**sandbox.env, "PYTHONPATH": str(root / "shared")}, check=True)
    found = sandbox.run("call", "coverage", "--project", "web").stdout
    assert '"ran":["../shared/shared.py:2"]' in found and '"unmeasured":["../vendored/vendored.py:2"]' in found


def test_a_shallow_clone_is_named_as_the_cause(sandbox):
    start_repository(sandbox)
    git(sandbox, "commit", "-q", "--allow-empty", "-m", "second")
    git(sandbox, "clone", "-q", "--depth=1", sandbox.project.as_uri(), "shallow")
    assert "shallow clone" in sandbox.run("proof", "--base", "HEAD~", "--project", "shallow").stderr
    assert "error" not in coverage(sandbox, base="HEAD~")


THROWING = """function parse(
  text,
  fallback = report(),
) {
  const value = JSON.parse(text);
  return value;
}
go.onclick = () => {
  try {
    parse("{", 1);
    out.textContent = "Parsed";
  } catch {
    out.textContent = "Caught";
  }
  out.title = "After";
};
"""


@pytest.mark.browser
@pytest.mark.one_python
def test_what_an_exception_skipped_and_a_default_value_are_not_listed_as_run():
    with Driver("--coverage") as driver:
        start_repository(driver.sandbox)
        driver.open("<button id=go>Go</button><p id=out></p><script src=/app.js></script>", {"/app.js": THROWING})
        assert driver.prove(text("Caught"), GO)["pass"]
        found = driver.coverage()
        assert (found["unmeasured"], found["missed"]) == (["app.js:3", "app.js:6", "app.js:11"], [])
