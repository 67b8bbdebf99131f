"""The language of models: conditions, factors and formulas, and what is known of each rule.

A condition is true or false of a row, and a rule is several at once. A factor turns a row into
points. A formula says how the rules make a probability: by a sum, a first match or a tree's leaves.
Scoring, wording and every export read these, so none needs to know how they were learned.
"""
