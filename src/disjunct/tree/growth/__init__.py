"""The kernels that grow a tree; `disjunct.tree.grow` drives them."""
