"""Where any model goes wrong, from its classes or its scores.

A search among many segments always finds a bad one. So `by_class` confirms each on rows that the
search did not see, and `by_score` on outcomes drawn from the scores themselves.
"""
