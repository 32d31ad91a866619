from flask import Flask, render_template, request

app = Flask(__name__)
PAGE = """<button onclick="fetch('/share', {method: 'POST'}).then(() => this.after('Shared'))">Share</button>
<button onclick="fetch('/pin', {method: 'POST'}).then(() => this.after('Pinned'))">Pin</button> <a href=/report>Report</a>"""


def recipient(people):
    return people["email"]  # share


@app.route("/")
def index():
    return PAGE


@app.route("/share", methods=["POST"])
def share():
    return recipient({})


@app.route("/chain", methods=["POST"])
def chain():
    try:
        return recipient({})
    except KeyError as error:
        raise ValueError("nobody to share with") from error  # chain


@app.route("/pin", methods=["POST"])
def pin():
    try:
        int(request.path)  # pin
    except ValueError:
        app.logger.exception("Could not pin it")
    return ""


@app.route("/report")
def report():
    return render_template("report.html")
