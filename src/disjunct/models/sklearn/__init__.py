"""scikit-learn's estimators, as learners in a study and as trees to audit."""
