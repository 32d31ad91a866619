"""A saved login stays out of git, wherever it is saved."""

import subprocess

import pytest

from reticle.base.errors import ReticleError
from reticle.browser.driven.storage_state import FILE_KIND
from reticle.files import saving

pytestmark = pytest.mark.process

LOGIN = b'{"cookies": []}'


def git(folder, *words):
    return subprocess.check_output(["git", "-C", str(folder), *words], encoding="utf-8")


def untracked(folder):
    return set(git(folder, "ls-files", "--others", "--exclude-standard", "-z").split("\0")) - {""}


@pytest.mark.parametrize("name", ["login.json", "#a [1]*.json ", "!login", ":login", "two\nlines", "back\\slash"])
@pytest.mark.parametrize("folder", ["", "new/deep/"])
def test_a_login_alone_is_ignored_also_by_a_repository_that_is_made_later(tmp_path, folder, name):
    for _ in range(2):
        saving.save(tmp_path / folder / name, LOGIN, FILE_KIND)
    (tmp_path / folder / "#a 1.json ").write_text("{}")
    git(tmp_path, "init", "-q")
    assert untracked(tmp_path) == {f"{folder}.gitignore", f"{folder}#a 1.json "}
    assert len((tmp_path / folder / ".gitignore").read_text().splitlines()) == 1


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (b"dist\r\n# caf\xe9", b"dist\r\n# caf\xe9\r\n/login.json\r\n"),
        (b"/login.json\n!*.json\n", b"/login.json\n!*.json\n/login.json\n"),
        (b"*.json\n", b"*.json\n"),
    ],
)
def test_the_users_rules_are_kept_and_added_to_only_if_needed(tmp_path, before, after):
    git(tmp_path, "init", "-q")
    (tmp_path / ".gitignore").write_bytes(before)
    saving.save(tmp_path / "login.json", LOGIN, FILE_KIND)
    assert (tmp_path / ".gitignore").read_bytes() == after
    assert untracked(tmp_path) == {".gitignore"}


def test_a_login_is_not_saved_over_a_tracked_file(tmp_path):
    git(tmp_path, "init", "-q")
    (tmp_path / "login.json").write_text('{"origins": []}')
    git(tmp_path, "add", "login.json")
    with pytest.raises(ReticleError, match="git rm --cached"):
        saving.save(tmp_path / "login.json", LOGIN, FILE_KIND)
    assert (tmp_path / "login.json").read_text() == '{"origins": []}'


def test_a_login_is_not_saved_beside_a_linked_gitignore_which_git_does_not_read(tmp_path):
    (tmp_path / "notes").write_text("mine")
    (tmp_path / ".gitignore").symlink_to("notes")
    with pytest.raises(ReticleError, match="another folder"):
        saving.save(tmp_path / "login.json", LOGIN, FILE_KIND)
    assert sorted(path.name for path in tmp_path.iterdir()) == [".gitignore", "notes"]
