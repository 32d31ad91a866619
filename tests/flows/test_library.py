import pytest

from reticle.base.errors import ReticleError
from reticle.flows.library import Library
from tests.flows.pantry import flow_path, write_file, write_flow


@pytest.fixture
def library(tmp_path):
    for name in ("pay", "old-project/sign-in", "shop/checkout/pay", "shop/checkout/v1.2", ".draft", ".old/pay"):
        write_flow(tmp_path, name)
    flow_path(tmp_path, "shop/pay").with_suffix(".json5").write_text("{}")
    flow_path(tmp_path, "shop/loop").with_suffix("").symlink_to("..")
    return Library(str(tmp_path))


def test_each_file_is_a_flow_or_is_named_as_none(library):
    assert [entry.name for entry in library.entries()] == ["pay", "shop/checkout/pay", "shop/checkout/v1.2", "sign-in"]
    assert [reason.split(":")[0] for reason in library.passed_over()] == [
        f".reticle/flows/{name}" for name in (".draft.json", ".old", "shop/pay.json5")
    ]


@pytest.mark.parametrize(
    "name",
    ["shop/checkout/pay", "checkout/pay", "shop\\checkout\\pay.json", "./.reticle/flows/shop/checkout/pay.json", None],
)
def test_a_path_names_a_flow(library, tmp_path, name):
    assert library.find(name or str(flow_path(tmp_path, "shop/checkout/pay"))).name == "shop/checkout/pay"


def test_a_folder_selects_its_flows_and_is_no_flow_itself(library):
    assert len(library.select(["shop/"])) == 2
    with pytest.raises(ReticleError, match="no flow"):
        library.find("old-project")


def test_a_folder_that_leads_out_of_the_project_is_an_error(tmp_path):
    write_flow(tmp_path / "project", "pay").with_name("shared").symlink_to(tmp_path)
    library = Library(str(tmp_path / "project"))
    with pytest.raises(ReticleError, match="outside"):
        library.load(library.entries()[1])


def test_overwriting_spares_a_file_that_is_no_flow(tmp_path):
    path = write_file(tmp_path, "users", '{"users": []}')
    with pytest.raises(ReticleError, match="not a flow"):
        Library(str(tmp_path)).save("users", {"steps": []}, overwrite=True)
    assert path.read_text() == '{"users": []}'
