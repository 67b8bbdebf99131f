"""The scalar SQL that users write, as a tree of nodes.

`checking.py` makes the tree, and `standard.py` writes it out again. `plain.py` says the same in a
few operations on which all engines agree. `predict` computes that tree, and every export writes it.
"""
