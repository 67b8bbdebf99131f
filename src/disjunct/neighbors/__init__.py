"""The HVDM distance, and exact nearest-neighbour search under it.

HVDM puts numbers and categories on one scale, so that rows of mixed columns have neighbours. `hvdm`
embeds the rows as points, and `index` sorts those into a tree of boxes. A search skips the boxes
that cannot hold a nearer row, so it is quick and still exact.
"""
