"""The full model: every column's effect, each shrunk by its own evidence.

A small disjunct is neither pruned nor believed. It is drawn toward what effects of its kind are
like in this table. Cards and alert rules are then fitted to this model's probabilities, and not to
the labels, so they have little noise to chase.

Columns are put in `bins`, and a large table is cut down to a `sample`. Each column becomes a
`variable`: a few blocks of features of its bins. `full_model` fits those together, and adds
the `conjunctions` whose evidence outweighs the width of the search.
"""
