"""Apply a model to new rows: read them, warn of odd columns, and add the answers.

A file comes in batches and a frame at once, but both become the model's own array of values, and
then share every step. `input_checks` compares them with training as they go by, so that a broken
feed is noticed before any label arrives.
"""
