"""What a validator asks of a model: its results on unseen rows, as a whole and by group."""
