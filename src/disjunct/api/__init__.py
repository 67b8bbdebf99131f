"""The Python front door: the public estimators, functions and `Study`.

Nothing is learned here. Each class turns its parameters into a `FitSpec` and its X into a
`Problem`, as the command does with flags and a file, so both doors give one answer. What is left is
scikit-learn's manners: fitted attributes, tags, and results in the caller's own types.
"""
