"""Treatments, and the model that fitting one gives."""
