import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from reticle import settings
from reticle.base.errors import ReticleError
from reticle.settings import Settings


@pytest.fixture
def load(tmp_path):
    project = tmp_path / "app"
    project.mkdir()

    def load(file=None, flags=None, **environ):
        (tmp_path / ".reticle.json").write_text(json.dumps(file or {}))
        return settings.load({"project": str(project), **(flags or {})}, environ)

    return load


def test_a_flag_beats_the_environment_which_beats_the_file_above_the_project(load):
    assert load({"port": 1}, {"port": "3"}, RETICLE_PORT="2").port == 3
    assert load({"port": 1}, RETICLE_PORT="2").port == 2
    assert load({"port": " 1 ", "unknown": []}, RETICLE_PORT="").port == 1
    assert load().port == 4400


def test_the_project_is_the_flag_then_the_editors_word_then_the_working_directory(tmp_path, monkeypatch):
    folders = [tmp_path / name for name in "abcd"]
    for folder in folders:
        folder.mkdir()
    flag, variable, root, cwd = (str(folder.resolve()) for folder in folders)
    monkeypatch.chdir(cwd)
    assert settings.load({"project": flag}, {"CLAUDE_PROJECT_DIR": variable}, root).project == flag
    assert settings.load({}, {"CLAUDE_PROJECT_DIR": variable}, root).project == variable
    assert settings.load({}, {}, root).project == root
    assert settings.load({}, {}).project == cwd
    with pytest.raises(ReticleError, match="workspaceFolder"):
        settings.load({"project": "${workspaceFolder}"}, {})


def test_a_cloned_file_cannot_choose_what_runs_or_who_gets_in(load):
    names = [
        "browser_path",
        "driver_path",
        "capabilities",
        "grid",
        "profile",
        "storage_state",
        "insecure",
        "http_token",
    ]
    spellings = [*names, "browserPath", "driverPath", "storageState", "httpToken", "project", "secrets", "environment"]
    loaded = load(dict.fromkeys(spellings, "http://localhost/x"))
    assert loaded == Settings(project=loaded.project)


def test_values_are_read_as_people_write_them(load):
    file = {"headless": "No", "viewport": {"width": 8, "height": 6}, "firstParty": "a.test, b.test", "ignore": ["/x,y"]}
    loaded = load(
        file,
        {"capabilities": "{a: 1,}", "profile": "p"},
        SELENIUM_REMOTE_URL="grid:4444",
        RETICLE_BROWSER_PATH="chromium",
    )
    assert (loaded.headless, loaded.viewport) == (False, (8, 6))
    assert (loaded.first_party, loaded.ignore) == (("a.test", "b.test"), ("/x,y",))
    assert (loaded.capabilities, loaded.grid, loaded.browser_path) == ({"a": 1}, "http://grid:4444", "chromium")
    assert loaded.profile == f"{loaded.project}/p"
    assert settings.from_wire({**json.loads(json.dumps(settings.to_wire(loaded))), "newer": 1}) == loaded


def test_only_secrets_and_the_listed_variables_travel(load):
    loaded = load(RETICLE_SECRET_PIN="1", DISPLAY=":0", SE_OFFLINE="true", AWS_SECRET_ACCESS_KEY="2")
    assert (loaded.secrets, loaded.environment) == (
        {"RETICLE_SECRET_PIN": "1"},
        {"DISPLAY": ":0", "SE_OFFLINE": "true"},
    )


@pytest.mark.parametrize(
    ("given", "origin"),
    [
        ({"file": {"port": True}}, '"port" in '),
        ({"file": {"port": 65536}}, '"port" in '),
        ({"file": {"drive": "file:///etc/passwd"}}, '"drive" in '),
        ({"file": [1]}, "must hold a JSON object"),
        ({"flags": {"viewport": "wide"}}, "--viewport is 'wide'"),
        ({"flags": {"capabilities": "missing.json"}}, "missing.json cannot be read"),
        ({"flags": {"http_token": "sesame\r\nX: y"}}, "--http-token"),
        ({"RETICLE_GRID": "ftp://me:sesame@grid"}, "RETICLE_GRID"),
        ({"RETICLE_ALLOWED_ORIGINS": "*"}, "RETICLE_ALLOWED_ORIGINS"),
    ],
)
def test_a_bad_value_is_named_with_its_origin_but_never_a_credential(load, given, origin):
    with pytest.raises(ReticleError) as refusal:
        load(**given)
    assert origin in refusal.value.message
    assert "sesame" not in refusal.value.message


KEYS = st.sampled_from(
    ["port", "drive", "headless", "browser", "viewport", "ignore", "allowedOrigins", "idleShutdownMs"]
)
SCALARS = st.none() | st.booleans() | st.integers() | st.floats() | st.text()


@given(file=st.dictionaries(KEYS, SCALARS | st.lists(SCALARS) | st.dictionaries(st.just("width"), SCALARS), max_size=2))
def test_any_value_in_the_file_is_read_or_refused_by_name(load, file):
    try:
        assert 0 < load(file).port < 65536
    except ReticleError as error:
        assert any(f'"{key}"' in error.message for key in file)
