"""A model as text, as a policy, and as something that runs without us.

`nodes/` says once, as a tree of nodes, how cells are read and how each answer follows. `sql/`,
`pmml/` and `python/` each translate those nodes, and lay them out as their readers expect.
"""
