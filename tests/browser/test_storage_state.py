"""A storage state that Playwright wrote."""

import json
from pathlib import Path

import pytest

from tests.support.driving import Driver

CAPTURED = Path(__file__).with_name("captured") / "playwright-1.66.json"
READ = """(async () => {
  const done = (request) => new Promise((resolve) => { request.onsuccess = () => resolve(request.result) });
  const database = await done(indexedDB.open("auth"));
  const store = (name) => database.transaction(name).objectStore(name);
  const odd = await done(store("users").index("byName").get(["Odd", "odd"]));
  return [database.version, (await done(store("users").get("me"))).name, await done(store("plain").get(new Date(1000))),
    +odd.when, odd.bytes[1], odd.buffer.byteLength, odd.big === 5n, odd.re.flags, odd.nil, odd.twice[0] === odd.twice[1],
    odd.map.get(1), odd.set.has(1), (await done(store("older").get(1))).list[0].getTime(), document.cookie.split("; ").length];
})()"""
# Versions before the captured one write containers as objects.
OLDER = {"o": [{"k": "list", "v": {"a": [{"d": "1970-01-01T00:00:00.007Z"}], "id": 2}}], "id": 1}


@pytest.mark.one_python
def test_its_databases_and_cookies_are_restored_and_the_cookies_saved_as_they_were(browser, site, tmp_path):
    state = json.loads(CAPTURED.read_text().replace("ORIGIN", site.url))
    databases = state["origins"][0]["indexedDB"]
    databases[0]["stores"].append({"name": "older", "records": [{"key": 1, "valueEncoded": OLDER}]})
    databases.append(
        {"name": "novel", "version": 1, "stores": [{"name": "a", "records": [{"key": 1, "valueEncoded": {"?": 1}}]}]}
    )
    (tmp_path / "login.json").write_text(json.dumps(state))
    site.pages["/"] = "<p>Home"
    with Driver("--storage-state", str(tmp_path / "login.json")) as driver:
        (lost,) = driver.navigate(url=site.url)["storageState"]
        assert 'could not be written, ["novel"]' in lost
        assert driver.evaluate(expression=READ)["value"] == [
            3,
            "Ada",
            "noon",
            0,
            2,
            1,
            True,
            "g",
            None,
            True,
            2,
            True,
            7,
            5,
        ]
        driver.evaluate(expression="document.cookie = 'plain=1'")  # With no SameSite, as most apps set theirs.
        driver.storage(save="again.json")
        saved = json.loads((driver.sandbox.project / "again.json").read_text())["cookies"]
    assert [cookie for cookie in state["cookies"] if cookie not in saved] == [], saved
