"""C4.5 release 8: the tree as flat arrays, and growing, pruning and routing."""
