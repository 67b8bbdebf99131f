"""The bundled data sets, and folders laid out like them.

A set is an ordinary CSV file. Its folder's datasets.json gives what a user would otherwise type:
the target, the positive class, and which numbers are really categories.
"""
