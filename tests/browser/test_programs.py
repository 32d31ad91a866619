"""Browsers as other machines have them. The snaps here are only files that are laid out as Ubuntu's are."""

from pathlib import Path

import pytest

from reticle.base.errors import ReticleError
from reticle.browser.launch import snaps
from reticle.browser.launch.programs import find_programs
from reticle.settings import Settings


@pytest.fixture
def machine(tmp_path, monkeypatch):
    monkeypatch.setattr(snaps, "ROOT", tmp_path / "snap")
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    (tmp_path / "snap/bin").mkdir(parents=True)
    (tmp_path / "bin").mkdir()
    script(tmp_path / "bin/snap", "")
    return tmp_path


def script(path, text):
    path.write_text(f"#!/bin/sh\n{text}\n")
    path.chmod(0o755)


def programs(machine, browser, **more):
    return find_programs(
        Settings(project=str(machine), browser=browser, environment={"PATH": str(machine / "bin")}, **more)
    )


@pytest.mark.parametrize(
    ("browser", "command", "snap", "driver"),
    [
        ("firefox", "firefox", "firefox", "geckodriver"),
        ("chrome", "chromium-browser", "chromium", "chromium.chromedriver"),
    ],
)
def test_a_snap_is_run_by_its_own_driver_in_a_folder_that_it_can_read(machine, browser, command, snap, driver):
    script(machine / "bin" / command, f'exec /snap/bin/{snap} "$@"')
    (machine / "snap/bin" / driver).symlink_to(machine / "bin/snap")
    assert programs(machine, browser) == (
        None,
        str(machine / "snap/bin" / driver),
        str(machine / "home/snap" / snap / "common"),
    )


def test_another_geckodriver_is_given_the_snaps_real_program(machine):
    (machine / "bin/firefox").symlink_to(machine / "bin/snap")
    script(machine / "bin/geckodriver", "")
    assert Path(programs(machine, "firefox").browser) == machine / "snap/firefox/current/usr/lib/firefox/firefox"


def test_an_ordinary_wrapper_is_no_snap(machine):
    script(machine / "bin/chromium", '# Not /snap/bin/chromium\nexec /usr/lib/chromium/chromium "$@"')
    script(machine / "bin/chromedriver", "")
    assert programs(machine, "chrome") == (str(machine / "bin/chromium"), str(machine / "bin/chromedriver"), None)


def test_selenium_managers_reason_is_passed_on_without_a_password(machine, monkeypatch):
    manager = pytest.importorskip("selenium.webdriver.common.selenium_manager")

    def fail(*_):
        raise RuntimeError("error sending request through http://me:hunter22@proxy.test")

    monkeypatch.setattr(manager.SeleniumManager, "binary_paths", fail)
    monkeypatch.setenv("SE_AVOID_STATS", "true")
    with pytest.raises(ReticleError, match="could not fetch it: error sending request") as refusal:
        programs(machine, "chrome")
    assert "hunter22" not in refusal.value.message
