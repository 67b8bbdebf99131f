"""A model as one SQL query, which gives what `predict` gives.

The query is a chain of steps: clean the cells, score each rule, add up. `writer` turns nodes into
SQL, and takes all that engines disagree on from the tables in `spellings`.
"""
