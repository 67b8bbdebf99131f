"""The second stage for new rows: read their text as a fitted model's columns were read."""
