"""What the assistants' records of their chats have in common. Each format is read in its assistant's own folder."""
