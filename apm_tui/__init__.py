"""A terminal dashboard that checks what your AI coding chats call done."""

__version__ = "0.3.0"
