"""Cross-validation: the plan, the runner, the results and the verdict."""
