"""What the keys do, as small dialogues with the user."""
