"""Measures, as functions of arrays. An undefined figure is NaN."""
