"""Rules: their conditions, what is known of each, and their text and SQL."""
