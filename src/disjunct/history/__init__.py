"""Give each event of a log its key's history: recent counts and sums, and what is new.

Only strictly earlier events count, so no row can learn of a later one. It is a step before a fit,
and no model knows of it. A `request` names the new columns, `events` reads the cells that they
need, `computing` works them out, and `query` writes the same as SQL.
"""
