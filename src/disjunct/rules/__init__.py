"""The language of models: conditions, factors and formulas, and what is known of each rule."""
