"""Over-sampling, under-sampling and cleaning, each keeping every row's origin.

A resampler is a step from rows to rows, and a method such as SMOTE + ENN is a chain of steps. The
origins let a leaf count its real rows apart from copies and invented ones, which would otherwise
make a small disjunct look large.
"""
