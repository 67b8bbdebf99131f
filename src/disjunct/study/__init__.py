"""Cross-validation: does rebalancing help, and which readable model should you use?

A `plan` lays out the folds, and each fold is a pure function of it. So the `runner` may use
threads, processes or Dask, or resume, with the same results. Every treatment sees the same folds,
and the `verdict` compares them fold by fold, allowing for the number of comparisons.
"""
