"""Leaves as rules, what is known of each, and the text, SQL and DOT forms."""
