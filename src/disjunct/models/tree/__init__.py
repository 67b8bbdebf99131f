"""C4.5 trees as models, whose rules are their leaves.

The `tree` package grows them. Here they get scores that are smoothed and calibrated, and an audit:
a small leaf is pure because the tree gathered its rows for their labels, so its precision is
predicted from how such leaves fared in the folds.
"""
