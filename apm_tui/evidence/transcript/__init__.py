"""A log against the commands in the assistant's own record of the chat."""
