"""A scorecard or an alert list as PMML 4.4."""
