"""A changed template is proved by a yes on a page that rendered it."""

import pytest

from tests.backend.test_coverage import git
from tests.proof.notes_app import NotesApp
from tests.support.driving import text

pytestmark = [pytest.mark.browser, pytest.mark.one_python]
SERVER = """
import sys
from wsgiref.simple_server import make_server

import jinja2

templates = jinja2.Environment(loader=jinja2.FileSystemLoader("templates"))


def app(request, respond):
    name = "help.html" if request["PATH_INFO"] == "/help" else "home.html"
    respond("200 OK", [("Content-Type", "text/html")])
    return [templates.get_template(name).render().encode()]


make_server("127.0.0.1", int(sys.argv[1]), app).serve_forever()
"""
TEMPLATES = {
    "base.html": "<h1>Shop</h1>{% block main %}{% endblock %}{% include 'footer.html' %}",
    "footer.html": "<p>Open daily</p>",
    "home.html": "{% extends 'base.html' %}{% block main %}Welcome{% endblock %}",
    "help.html": "{% extends 'base.html' %}{% block main %}Ask us{% endblock %}",
    "old.html": "<p>Unused</p>",
}


def test_a_yes_on_another_page_does_not_prove_a_template(browser):
    with NotesApp() as app:
        folder = app.project / "templates"
        folder.mkdir()
        (app.project / "server.py").write_text(SERVER)
        for name, markup in TEMPLATES.items():
            (folder / name).write_text(markup)
        git(app.sandbox, "add", ".")
        git(app.sandbox, "commit", "-qm", "templates")
        app.edit("Shop", "Store", "templates/base.html")
        app.edit("daily", "late", "templates/footer.html")
        app.edit("Ask", "Call", "templates/help.html")
        app.edit("<button>", "<hr><button>", "index.html")  # It is no template, so any yes will do.
        (folder / "old.html").unlink()
        app.start()
        assert app.assert_(predicate=text("Welcome"))["pass"]
        proof = app.standing()
        assert (proof["status"], proof.get("awaitingYes")) == ("unproved", ["templates/help.html"])
        assert "a page that rendered `templates/help.html`" in app.sandbox.run("proof").stdout
        app.navigate(url=f"{app.url}/help")
        assert app.assert_(predicate=text("Call us"))["pass"]
        markdown = app.sandbox.run("proof").stdout
        assert "reticle: proved" in markdown and "**Not measured**" in markdown and "Not proved" not in markdown
