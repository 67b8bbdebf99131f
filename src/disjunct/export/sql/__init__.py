"""A model as one SQL query, which gives what `predict` gives."""
