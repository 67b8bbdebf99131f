"""Measures and statistical tests, as plain functions of arrays. An undefined figure is NaN.

One idea runs through them: a rate is weighted, but its evidence is not. A row of weight 10 moves a
rate ten times as far, and is still one row. `evidence` keeps the two apart for everything else.
"""
