"""The manual stays short, its links and paths lead somewhere, and its tutorial works as it is written."""

import json
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from reticle.verdict.claims.parsing import parse_claim
from tests.support.ports import free_port

ROOT = Path(__file__).parents[1]
MANUAL = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
MOST_BYTES = 150000
FENCED = re.compile(r"^ *```(\w*)\n(.*?)^ *```$", re.DOTALL | re.MULTILINE)
INSTALL = "pipx install .\n"
STEP_MARK = "-- next step --"
each_page = pytest.mark.parametrize(
    "page", [*MANUAL, ROOT / "CHANGELOG.md"], ids=lambda page: page.relative_to(ROOT).as_posix()
)


def prose_of(page):
    return FENCED.sub("", page.read_text(encoding="utf-8"))


def links_of(page):
    """Return the file and the anchor of each link that stays in the project."""
    links = re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose_of(page))
    return [((page.parent / name).resolve() if name else page, anchor) for name, anchor in links]


def anchors_of(page):
    headings = re.findall(r"^#+ (.*)", prose_of(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def test_the_manual_is_short():
    assert sum(page.stat().st_size for page in MANUAL) <= MOST_BYTES


@each_page
def test_links_resolve(page):
    for file, anchor in links_of(page):
        assert file.exists()
        assert not anchor or anchor in anchors_of(file), f"{file.name} has no #{anchor}"


@each_page
def test_the_source_files_that_it_names_exist(page):
    folders = [folder for folder in (*ROOT.iterdir(), *(ROOT / "reticle").iterdir()) if folder.is_dir()]
    parents = {folder.name: folder.parent for folder in folders}
    for path, first in re.findall(r"`((\w+)/[\w/.-]+\.\w+)`", prose_of(page)):
        assert first not in parents or (parents[first] / path).exists(), path


def test_the_index_lists_every_page():
    index = ROOT / "docs" / "README.md"
    assert {file for file, _ in links_of(index)} == set(MANUAL[1:]) - {index}


def test_the_guides_predicates_are_valid():
    text = "".join(
        (ROOT / "docs" / name).read_text(encoding="utf-8") for name in ("claims.md", "server.md", "person.md")
    )
    examples = [example for example in re.findall(r'\{"kind": [^`\n]*\}', text) if "..." not in example]
    assert len(examples) > 15
    for example in examples:
        parse_claim(json.loads(example))


def tutorial_steps():
    """Return each block of commands, with the lines that the page says it prints. In those, `...` is any text."""
    steps = []
    for language, block in FENCED.findall((ROOT / "docs" / "tutorial.md").read_text(encoding="utf-8")):
        if language == "sh":
            steps.append((block, []))
        else:
            steps[-1][1].extend(block.splitlines())
    return steps


@pytest.mark.browser
@pytest.mark.one_python
def test_the_tutorial_prints_what_it_shows(sandbox):
    steps = tutorial_steps()
    script = f"echo '{STEP_MARK}'\n".join(commands for commands, _ in steps)
    assert INSTALL in script
    port = str(free_port())
    (sandbox.home / ".gitconfig").write_text("[user]\nname = Ada\nemail = ada@example.test\n")
    path = os.pathsep.join([str(Path(sys.executable).parent), sandbox.env["PATH"]])  # It has the installed `reticle`.

    done = subprocess.run(
        ["bash", "-c", script.replace(INSTALL, "").replace("8123", port)],
        env={**sandbox.env, "PATH": path},
        cwd=str(ROOT),
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        encoding="utf-8",
        timeout=180,
        check=True,
    )

    outputs = done.stdout.replace(port, "8123").split(STEP_MARK)
    assert len(outputs) == len(steps)
    for (_, shown), output in zip(steps, outputs):
        assert shown
        for line in shown:
            assert re.search(".*".join(map(re.escape, line.split("..."))), output), f"{line}\nis not in\n{output}"
    assert "Buy rice" in (sandbox.home / "notes" / "proof.html").read_text(encoding="utf-8")
