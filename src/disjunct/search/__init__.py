"""Searches beside the full model's own: for alert rules, for segments and for derived columns.

A rule is sought with a `beam`: the best short rules are each extended by the best further
condition, which one pass over `histograms` finds. `covering` adds rules until a budget is full, and
`deriving` tries ratios and totals on what the columns leave unexplained.
"""
