"""Runs the benchmark that is named, or lists them."""

import importlib
import pkgutil
import sys

import benchmarks


def load(name):
    return importlib.import_module(f"benchmarks.{name}")


def main(arguments):
    names = [module.name for module in pkgutil.iter_modules(benchmarks.__path__) if not module.name.startswith("_")]
    if arguments and arguments[0] in names:
        return load(arguments[0]).main(arguments[1:])
    print("Usage: scripts/bench NAME [ARGUMENT...]\n")
    for name in names:
        print(f"  {name:12}{load(name).__doc__.splitlines()[0]}")
    return 2 if arguments else 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
