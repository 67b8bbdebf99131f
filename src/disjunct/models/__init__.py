"""Learners and the models that they make: fitting, calibration, thresholds and audits."""
