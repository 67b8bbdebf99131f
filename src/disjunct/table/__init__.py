"""The schema, the encoded table, the problem that it poses, and its splits."""
