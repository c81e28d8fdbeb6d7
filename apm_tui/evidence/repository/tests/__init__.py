"""What a change does to the tests, told from their syntax trees."""
