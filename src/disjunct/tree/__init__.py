"""C4.5 release 8: the tree as flat arrays, and growing, pruning and routing.

Each node takes the test of best gain ratio, and pruning undoes those that a pessimistic estimate of
their errors does not bear out. A row with a missing value goes down every branch in part. The trees
match the original program's, node for node.
"""
