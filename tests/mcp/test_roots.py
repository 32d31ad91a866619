import urllib.request

import pytest

from reticle.mcp import roots


@pytest.mark.parametrize("drive", ["c%3A", "c%3a", "c:"])
def test_a_drive_reaches_pythons_own_conversion_with_a_plain_colon(monkeypatch, drive):
    """Only then does it find the drive on Windows. scripts/wine tries that for real."""
    monkeypatch.setattr(urllib.request, "url2pathname", str)
    assert list(roots.local_paths({"result": {"roots": [{"uri": f"file:///{drive}/my%20app"}]}})) == ["/c:/my%20app"]
