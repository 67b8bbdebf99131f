"""Hand a model's rows to the judge in `assess`, and add what only the model can tell."""
