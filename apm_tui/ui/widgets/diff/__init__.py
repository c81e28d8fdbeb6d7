"""The diff in the reader. Only parsing.py and colouring.py import a library; the first frame does without them."""
