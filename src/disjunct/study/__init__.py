"""Cross-validation: one fold's evaluation, the runner, and the rule audit."""
