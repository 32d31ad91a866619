import stat
import tempfile

import pytest

from reticle.base.errors import ReticleError
from reticle.daemon.identity import token
from reticle.host import home, system


def mode(path):
    return stat.S_IMODE(path.stat().st_mode)


def test_the_state_folder_and_the_token_are_closed_to_others_even_if_found_open(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.delenv("RETICLE_STATE_DIR", raising=False)
    state_dir = tmp_path / ".reticle"
    first = token.read()
    assert (mode(state_dir), mode(state_dir / "token")) == (0o700, 0o600)
    state_dir.chmod(0o755)
    (state_dir / "token").chmod(0o644)
    assert token.read() == first
    assert (mode(state_dir), mode(state_dir / "token")) == (0o700, 0o600)


def test_a_chosen_folder_keeps_its_mode_and_is_passed_over_if_everyone_can_write_to_it(state_dir, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(state_dir.parent))
    state_dir.mkdir()
    for chosen_mode, is_used in ((0o755, True), (0o1777, False)):
        state_dir.chmod(chosen_mode)
        assert (home.state_dir() == str(state_dir), mode(state_dir)) == (is_used, chosen_mode)


def test_an_emptied_token_is_replaced(state_dir):
    token.read()
    (state_dir / "token").write_text("\n")
    assert len(token.read()) == 64


def test_an_unusable_home_falls_back_to_a_private_temporary_folder_but_not_through_a_link(state_dir, monkeypatch):
    state_dir.write_text("a file where the folder should be")
    monkeypatch.setattr(tempfile, "tempdir", str(state_dir.parent))
    fallback = state_dir.parent / f"reticle-{system.user()}"
    assert (home.state_dir(), mode(fallback)) == (str(fallback), 0o700)
    fallback.rmdir()
    fallback.symlink_to(state_dir.parent)
    with pytest.raises(ReticleError, match="RETICLE_STATE_DIR"):
        home.state_dir()


def test_a_write_that_fails_leaves_no_draft(tmp_path):
    home.write_atomically(tmp_path / "file", b"new", 0o600)
    (tmp_path / "folder").mkdir()
    with pytest.raises(IsADirectoryError):
        home.write_atomically(tmp_path / "folder", b"new")
    assert sorted(path.name for path in tmp_path.iterdir()) == ["file", "folder"]
    assert ((tmp_path / "file").read_bytes(), mode(tmp_path / "file")) == (b"new", 0o600)
