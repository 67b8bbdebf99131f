"""What all models of a few overlapping rules share, such as scorecards and alert lists.

A rule was found because its rows looked unusual, so its training rate is too extreme. The folds
repeat the search, and show how far such rules fall on unseen rows. `optimism` learns that fall, and
`audit` takes it off each final rule.
"""
