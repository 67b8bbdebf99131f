"""The search for short rules: binned columns, a beam over conjunctions, and their regression."""
