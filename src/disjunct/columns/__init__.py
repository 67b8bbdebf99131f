"""Account for every column: what it tells alone, and why a model does without it.

A column's `bins` are chosen without the labels. Each bin's weight of evidence is then learned on
some rows and tried on the others, so that its `strength` is not flattered by a lucky bin or by many
levels. `periods` asks whether its values or its effect move over time, and `copies` finds columns
that say the same. Given a model, `additions` measures what each unused column would bring, and
`uses` puts that in words. `review` runs them all.
"""
