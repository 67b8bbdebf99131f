"""The kernels that grow a tree; `disjunct.tree.grow` drives them.

Each column is sorted once, and every `partition` keeps that order. So a node finds a column's best
cut in one pass, and the columns' `offers` then compete by gain ratio.
"""
