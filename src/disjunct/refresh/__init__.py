"""Bring a scorecard or an alert list up to date, and change as little of it as possible."""
