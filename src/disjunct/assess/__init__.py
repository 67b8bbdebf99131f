"""The one judge: scored rows go in, and figures with intervals come out.

Nothing here knows a model. A fit, a study and `evaluate` each turn their rows into a `Scored`,
which says where they came from, and `results.assess` does the rest. So a figure has one definition
and one interval, and a page prints its source in place of guessing it.
"""
