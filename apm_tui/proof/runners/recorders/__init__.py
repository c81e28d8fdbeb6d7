"""One recorder for each runner. This folder is copied out, and runs inside the user's check.

So it imports nothing else of ours. What runs inside a runner keeps to Python 3.6 and Node 12. sitecustomize.py loads
the recorders for Python, preload.cjs those for Node, and a shim on PATH those named here.
"""

PROGRAM_RECORDERS = ("go", "cargo")
