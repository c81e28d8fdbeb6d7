"""A terminal dashboard for the person who carries messages between AI coding chats."""

__version__ = "0.2.0"
