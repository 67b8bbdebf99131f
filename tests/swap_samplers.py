"""A pytest plugin that makes imbalanced-learn's own tests import our samplers."""

from imblearn import combine, over_sampling, under_sampling

import disjunct

for module in (combine, over_sampling, under_sampling):
    for name in set(module.__all__) & set(disjunct.__all__):
        setattr(module, name, getattr(disjunct, name))
