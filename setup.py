"""Everything is declared in setup.cfg, which every supported Python's tools can read."""

from setuptools import setup

setup()
