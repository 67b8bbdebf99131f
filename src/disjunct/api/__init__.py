"""The Python front door: the public estimators, functions and `Study`."""
