"""The smallest change that would clear a flagged row: the fewest columns, then the shortest move.

Each named column has a list of `moves`: the round values that training had, and those beside the
card's cuts. A move is as long as the share of the training rows that it passes.

A card is a sum of small tables. So `gains` can tabulate what every move would take off a row's
total, jointly where a rule reads several of the columns. `search` then tries the combinations, and
skips only those that cannot be best. `advice` runs these steps, and checks each result on the card.
"""
