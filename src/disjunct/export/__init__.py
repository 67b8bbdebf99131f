"""A model in each output format, written from its formula and its rules' records."""
