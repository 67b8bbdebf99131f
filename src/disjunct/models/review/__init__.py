"""Hand a model's rows to the judge in `assess`, and add what only the model can tell.

A threshold or a calibration flatters the rows that it was chosen on. So `held_out` hides each part
of the rows in turn, and has the learner choose again. `trials` repeats the folds without the
policy, or without a column, to tell what each costs.
"""
