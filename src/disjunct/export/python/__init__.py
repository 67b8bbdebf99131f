"""A model as one Python module that needs only the standard library.

`cells.py`, `answers.py` and `functions.py` are copied into it, as far as it uses them.
"""
