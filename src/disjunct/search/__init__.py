"""Searches beside the full model's own: for alert rules, for segments and for derived columns."""
