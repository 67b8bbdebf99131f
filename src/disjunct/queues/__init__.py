"""Flag the riskiest rows of each day, or of each value of a column, in place of a threshold.

A threshold gives a quiet day nothing to review and a busy one too much. A queue has a fixed length.
Which rows it takes depends on the others, so the table is read once for that, before any answer.
"""
