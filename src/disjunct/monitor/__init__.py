"""After deployment: how a model fares on new rows, and where any model goes wrong."""
