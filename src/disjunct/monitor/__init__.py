"""After deployment: how a model fares on new rows, and where any model goes wrong.

A model keeps counts of its training rows, and a promise from its folds. New rows are set against
those, as a whole, by rule, by column and by group. The alarm needs two things of a change: chance
does not explain it, and it is large enough to act on. `evaluation` has the alarms as a table.
"""
