"""The one thing that pyproject.toml cannot say: every package that is found, and styles/ mapped in beside them."""

from setuptools import find_packages, setup

setup(packages=[*find_packages(include=["apm_tui*"]), "apm_tui.styles"])
