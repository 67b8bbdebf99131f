"""Apply a model to new rows: read them, warn of odd columns, and add the answers."""
