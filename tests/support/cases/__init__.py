"""Pages whose right verdict is known. Each is named as the promise that it holds the judge to.

Each module here is a topic with a dict `CASES`, and is found without being listed. Helpers start with an underscore.
"""

import importlib
import pkgutil

from tests.support.cases._case import Case

__all__ = ["CASES", "OF_THE_JUDGE", "Case", "run"]


def _gather():
    gathered = {}
    for topic in sorted(module.name for module in pkgutil.iter_modules(__path__) if not module.name.startswith("_")):
        cases = importlib.import_module(f"{__name__}.{topic}").CASES
        repeated = sorted(gathered.keys() & cases.keys())
        assert not repeated, f"{topic}.py uses names that another topic has: {repeated}"
        gathered.update(cases)
    return gathered


CASES = _gather()
OF_THE_JUDGE = {name: case for name, case in CASES.items() if case.of_the_judge}


def run(driver, case):
    driver.open(case.page, case.files)
    return driver.prove(case.claim, case.target, case.action, 700 if case.at_timeout else 15_000, **case.args)
