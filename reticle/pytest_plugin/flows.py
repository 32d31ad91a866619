"""Collects the saved flows as tests. Each is replayed by the daemon, in a fresh context."""

import contextlib
import os
from pathlib import Path
from typing import Iterator, Optional, Tuple

import pytest

from reticle import settings
from reticle.api import ReticleError, Verdict
from reticle.api.client import Client
from reticle.base.terminal import printable_lines
from reticle.flows import reset
from reticle.pytest_plugin import project
from reticle.pytest_plugin.names import LIVE_SERVER


class FlowCollection:
    """The hooks that --reticle-url adds."""

    def __init__(self, config: "pytest.Config") -> None:
        self._folder = Path(os.path.abspath(str(project.folder(config) / project.FLOWS)))
        self._is_added = False

    @pytest.hookimpl(tryfirst=True)
    def pytest_collection(self, session: "pytest.Session") -> None:
        """Add the flows to a run of whole folders. One that names its files, or some flows, is left as it is."""
        config = session.config
        named = [Path(os.path.abspath(str(config.invocation_params.dir / argument))) for argument in config.args]
        if self._folder.is_dir() and any(map(os.path.isdir, named)) and not any(map(self._holds, named)):
            self._is_added = True
            config.args.append(str(self._folder))

    @pytest.hookimpl(tryfirst=True)
    def pytest_ignore_collect(self, collection_path: Path) -> Optional[bool]:
        """Keep pytest from passing over `.reticle`, or a folder of flows with a name such as `build`."""
        if self._is_added and collection_path == self._folder.parent:
            return False
        if not self._holds(collection_path):
            return None
        return any(part.startswith(".") for part in collection_path.relative_to(self._folder).parts)

    def pytest_collect_file(self, file_path: Path, parent: "pytest.Collector") -> Optional["FlowFile"]:
        is_flow = self._holds(file_path) and file_path.suffix.lower() == ".json"
        return FlowFile.from_parent(parent, path=file_path) if is_flow else None

    def _holds(self, path: Path) -> bool:
        return self._folder in (path, *path.parents)


class FlowFile(pytest.File):
    def collect(self) -> Iterator["pytest.Item"]:
        self.add_marker("reticle_flow")
        if self.config.getoption("reticle_url") == LIVE_SERVER:
            self.add_marker(pytest.mark.usefixtures(LIVE_SERVER))
        yield FlowTest.from_parent(self, name=self.path.stem, callobj=_replay)


class FlowTest(pytest.Function):
    """A function, so that it has the project's fixtures."""

    def reportinfo(self) -> Tuple[Path, int, str]:
        return self.path, 0, f"flow {self.name}"


def _replay(request: "pytest.FixtureRequest", reticle_url: Optional[str]) -> None:
    folder = os.path.abspath(str(project.folder(request.config)))
    name = request.node.path.relative_to(folder).as_posix()
    try:
        if request.config.getoption("reticle_reset"):
            loaded = settings.load({"project": folder}, os.environ)
            reset.run(request.config.getoption("reticle_reset"), reticle_url or "", loaded)
        with contextlib.closing(Client({"project": folder, "drive": reticle_url})) as client:
            verdict = Verdict(client.call("flow_replay", {"flowName": name, "url": client.url}))
    except ReticleError as error:
        raise pytest.fail.Exception(f"reticle: {printable_lines(error.message)}", pytrace=False) from None
    if not verdict:
        pytest.fail(str(verdict), pytrace=False)
