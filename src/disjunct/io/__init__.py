"""Read tables as people save them, and write them safely.

Reading has two stages. `formats` and `stores` turn any source into batches of named columns, and
guess nothing about their meaning. Then `inference` decides what each column is, for training, or
`matching` reads it as a model's column was read, for new rows. Each guess becomes a note.
"""
