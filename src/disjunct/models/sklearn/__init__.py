"""scikit-learn's estimators, as learners in a study and as trees to audit.

They are yardsticks, and are never saved or exported. Ours read text and missing values as they are,
so these get an encoder that is fitted within each fold. It is slow to import, so only a study that
has such a learner loads this package.
"""
