"""Scorecards: each factor adds or takes away points, and the total is a probability."""
