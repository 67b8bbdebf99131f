"""Learners, and the models that they make.

A `Learner` searches one set of rows for a `Scorer`. A search flatters its own rows, so `fit`
repeats it on folds, and takes the calibration, the threshold and each rule's audit from their held-
out rows. The result is a `Model`: all that is needed to predict, explain and be saved. Each kind
has a folder.
"""
