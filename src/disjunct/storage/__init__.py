"""Saved files: their versioned schemas, and how they are written and checked."""
