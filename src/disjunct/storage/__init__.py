"""Saved files: their versioned schemas, and how they are written and checked.

A file that a release saved must open in every later one. So each has a version, and `migrations`
brings old JSON up to the current one before any other code sees it.
"""
