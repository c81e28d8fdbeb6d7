"""This folder goes on the check's `PYTHONPATH`, so that Python loads its `sitecustomize.py`."""
