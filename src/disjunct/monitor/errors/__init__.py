"""Where any model goes wrong, from its classes or its scores."""
