"""Pages whose right verdict is known. Each is named as the promise that it holds the judge to.

Each module here is a topic with a dict `CASES`, and is found without being listed. Helpers start with an underscore.
"""

import importlib
import pkgutil

from tests.support.cases import _where
from tests.support.cases._case import Case

__all__ = ["CASES", "IN_THE_TAB", "OF_THE_JUDGE", "ON_FIREFOX", "ON_THE_OLDEST_PYTHON", "Case", "run"]


def _gather():
    gathered, topics = {}, {}
    for topic in sorted(module.name for module in pkgutil.iter_modules(__path__) if not module.name.startswith("_")):
        cases = topics[topic] = importlib.import_module(f"{__name__}.{topic}").CASES
        repeated = sorted(gathered.keys() & cases.keys())
        assert not repeated, f"{topic}.py uses names that another topic has: {repeated}"
        gathered.update(cases)
    return gathered, topics


def _expand(names):
    """Return the names of cases, with each topic's in the place of the topic."""
    unknown = sorted(names - CASES.keys() - _TOPICS.keys())
    assert not unknown, f"_where.py names what is neither a case nor a topic: {unknown}"
    return {case for name in names for case in _TOPICS.get(name, [name])}


CASES, _TOPICS = _gather()
ON_FIREFOX = _expand(_where.ON_FIREFOX)
IN_THE_TAB = _expand(_where.IN_THE_TAB) | {name for name, case in CASES.items() if case.needs in ("wire", "real input")}
ON_THE_OLDEST_PYTHON = _expand(_where.ON_THE_OLDEST_PYTHON)
OF_THE_JUDGE = {name: case for name, case in CASES.items() if case.of_the_judge}


def run(driver, case, timeout_ms=15_000):
    driver.open(case.page, case.files)
    return driver.prove(case.claim, case.target, case.action, 700 if case.at_timeout else timeout_ms, **case.args)
