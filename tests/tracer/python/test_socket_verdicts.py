"""A traced server's socket is not waited out for a second. What comes after its first answer must still count."""

import pytest

from tests.support.driving import Driver, text
from tests.support.traced import Server, needs

pytestmark = [pytest.mark.browser, pytest.mark.one_python]

PAGE = """
<button>Once</button><button>Twice</button><button>Later</button><button>Task</button><button>Crash</button>
<p id=out></p>
<script>
const socket = new WebSocket(`ws://${location.host}/live`);
socket.onopen = () => { out.textContent = "Open" };
socket.onmessage = ({ data }) => { if (data === "Refused") throw new Error("it was refused"); out.textContent = data };
for (const button of document.querySelectorAll("button")) button.onclick = () => socket.send(button.textContent);
</script>
"""
APP = """
import asyncio, fastapi
app = fastapi.FastAPI()

@app.get("/")
def page():
    return fastapi.responses.FileResponse("page.html")

async def say_later(socket, words):
    await asyncio.sleep(0.2)
    await socket.send_text(words)

@app.websocket("/live")
async def live(socket: fastapi.WebSocket):
    await socket.accept()
    async for asked in socket.iter_text():
        await socket.send_text("Saved")
        if asked == "Twice":
            await say_later(socket, "Saved and mailed")
        if asked == "Later":
            await say_later(socket, "Refused")
        if asked == "Task":
            task = asyncio.ensure_future(say_later(socket, "Refused"))
        if asked == "Crash":
            await asyncio.sleep(0.2)
            raise KeyError("name")
"""


@pytest.fixture(scope="module")
def click(browser):
    needs("fastapi", "uvicorn")
    files = {"main.py": APP, "page.html": PAGE}
    with Driver() as driver, Server("-m uvicorn --port PORT main:app", files, sandbox=driver.sandbox) as server:

        def click(name, shows):
            driver.navigate(url=f"http://127.0.0.1:{server.port}/")
            assert driver.assert_(predicate=text("Open"), timeout_ms=30_000)["verified"] == "yes"
            return driver.prove(text(shows), {"role": "button", "name": name})

        yield click


@pytest.mark.parametrize(("name", "shows"), [("Once", "Saved"), ("Twice", "Saved"), ("Twice", "and mailed")])
def test_healthy_answers_are_yes(click, name, shows):
    verdict = click(name, shows)
    assert verdict["verified"] == "yes", verdict


@pytest.mark.parametrize(("name", "why"), [("Later", "refused"), ("Task", "refused"), ("Crash", "KeyError")])
def test_a_fault_after_the_first_answer_is_no(click, name, why):
    verdict = click(name, "Saved")
    assert verdict["verified"] == "no", verdict
    assert why in verdict["because"]
