"""Scorecards: each factor adds or takes away points, and the total is a probability.

The factors come from `additive` and `card`. Here they join any that the user gave, and get whole
`points` on the user's scale. `references` and `citations` say what a row's reasons are measured
from, and when each is true.
"""
