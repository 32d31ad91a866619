"""Prints each flow's outcome as it ends."""

import contextlib
import sys
from typing import Callable, Iterator, List, Optional

from reticle.flows.replay.outcome import FlowOutcome
from reticle.flows.reports import text


@contextlib.contextmanager
def progress(total: Optional[int], quiet: bool, ended: List[FlowOutcome]) -> Iterator[Callable[[FlowOutcome], None]]:
    """Yield a callback that adds each flow to `ended` and prints it, above a bar if there is a terminal."""
    stream, bar = sys.stderr if quiet else sys.stdout, None
    if sys.stderr.isatty() and total != 0:
        from tqdm import tqdm

        bar = tqdm(total=total, unit="flow", leave=False, mininterval=0)

    def tell(flow: FlowOutcome) -> None:
        ended.append(flow)
        if bar is None:
            print(text.lines_for(flow), file=stream, flush=True)
        else:
            bar.write(text.lines_for(flow), file=stream)
            bar.update()

    try:
        yield tell
    finally:
        if bar is not None:
            bar.close()
