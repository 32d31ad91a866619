"""Which claims are about a build error, and so are judged as usual."""

import pytest

from reticle.model.screen.build_error import BuildError
from tests.support.driving import CLEAN, element, net, text
from tests.verdict.test_judge import request, verdict

ERROR = BuildError(
    "Unexpected token", "src/Cart.jsx:3", "Build Error [plugin:vite:oxc]\n./src/Cart.jsx (3:9)\nUnexpected token"
)
MODULE = request("/src/Cart.jsx", 500, "GET", via="script")


@pytest.mark.parametrize(
    "claim",
    [
        text("Build Error"),
        text("Unexpected"),
        text("Cart.jsx"),
        text("[plugin:vite:"),
        text("anything", scope="vite-error-overlay"),
        {"kind": "console", "level": "error", "contains": "Unexpected token"},
        net("Cart.jsx", status=500),
    ],
)
def test_a_claim_about_the_error_is_left_to_the_other_rules(claim):
    assert verdict(claim, build_error=ERROR, requests=[MODULE]).rule != "build_error"


@pytest.mark.parametrize(
    "claim", [text("Cart"), text("Build Error", absent=True), element({"role": "button"}), CLEAN, net("Cart.jsx")]
)
def test_any_other_claim_is_no_with_the_errors_line(claim):
    found = verdict(claim, build_error=ERROR, requests=[MODULE], readings={}, before={})
    assert (found.rule, found.verified, found.source) == ("build_error", "no", "src/Cart.jsx:3")
