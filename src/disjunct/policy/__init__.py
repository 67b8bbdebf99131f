"""The policy: what a user says of a card that the data cannot."""
