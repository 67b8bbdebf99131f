"""The card: the few plain factors whose probabilities are closest to the full model's.

It is fitted to those probabilities, and not to the labels. So a factor's worth is how far the
probabilities would move without it, and `brevity` says what that must be.

`choosing` drops the factors that are missed least. `lines` gives each remaining curve a few lines,
which `terms` turns into features with the signs that the policy allows. `projection` fits those
together, and `tables` writes them as points. A card of yes/no `items` is chosen one by one instead.
"""
