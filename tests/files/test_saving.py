import errno
import os
from pathlib import Path

import pytest

from reticle.base.errors import ReticleError
from reticle.browser.driven import storage_state
from reticle.files import saving
from reticle.flows.reports import junit
from reticle.proof.report import page

TEXT = saving.FileKind("a text", Path.read_bytes)


def refusal(*arguments):
    with pytest.raises(ReticleError) as caught:
        saving.save(*arguments)
    return caught.value


@pytest.mark.parametrize(
    ("kind", "content"),
    [
        (storage_state.FILE_KIND, '{"name": "shop", "dependencies": {"cookies": "^0.9.1"}}'),
        (storage_state.FILE_KIND, '{"cookies": [], "banner": "We use cookies"}'),
        (storage_state.FILE_KIND, '{"cookies": ["oatmeal"]}'),
        (junit.FILE_KIND, "<project><testsuites/></project>"),
        (page.FILE_KIND, "<!doctype html><title>Shop</title>"),
    ],
)
def test_a_file_of_another_kind_stays_whole(tmp_path, kind, content):
    (tmp_path / "file").write_text(content)
    assert refusal(tmp_path / "file", b"new", kind).code == "file_exists"
    assert (tmp_path / "file").read_text() == content


def test_a_pipe_is_not_opened(tmp_path):
    os.mkfifo(str(tmp_path / "pipe"))
    assert refusal(tmp_path / "pipe", b"new", TEXT).code == "file_exists"


def test_a_project_folder_that_has_gone_is_not_made(tmp_path):
    assert refusal(tmp_path / "gone" / "a" / "file", b"new", TEXT, str(tmp_path / "gone")).code == "no_project"
    assert not list(tmp_path.iterdir())


def test_a_write_that_fails_part_way_loses_nothing(tmp_path):
    resource, path = pytest.importorskip("resource"), tmp_path / "file"
    path.write_text("old")
    before = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (2**20, before[1]))
    try:
        error = refusal(path, bytes(2**21), TEXT)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, before)
    assert str(path) in error.message
    assert [file.read_text() for file in tmp_path.iterdir()] == ["old"]


def test_a_full_disk_is_named_with_the_file():
    assert saving.failure(OSError(errno.ENOSPC, "", "a.json")).message.startswith(
        "a.json cannot be written: the disk is"
    )
