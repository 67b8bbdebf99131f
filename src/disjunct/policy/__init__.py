"""The policy: what a user says of a card that the data cannot.

A file is read into `records`, and checked for `clashes`. `binding` then turns its names into
`constraints` on a table's columns, which is all that the search knows of it. A direction must hold
for every possible row, so `inheritance` carries it to and from derived columns.
"""
