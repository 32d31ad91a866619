import pytest

from reticle.page.read.templates import line_in_template

TEMPLATE = """<script>const markup = "<p>Hi</p>"</script>
<!-- <button>Save</button> -->
<template>
  <button :disabled="count > 1" class="wide">
    Save
  </button>
  <button>Save all</button>
  <p>{{ greeting }}</p>
</template>"""


@pytest.mark.parametrize(
    "tag, clues, line",
    [
        ("button", ["Save"], 4),
        ("button", ["Save all"], 7),
        ("button", ["wide"], 4),
        ("p", ["Hi"], 8),
        ("button", ["Other"], None),
        ("a", [], None),
    ],
)
def test_a_line_is_given_only_if_one_tag_fits_best(tmp_path, tag, clues, line):
    (tmp_path / "Form.vue").write_text(TEMPLATE)
    assert line_in_template(str(tmp_path), "Form.vue", tag, clues) == line


def test_a_missing_file_gives_no_line(tmp_path):
    assert line_in_template(str(tmp_path), "Gone.vue", "p", []) is None
