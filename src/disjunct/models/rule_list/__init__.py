"""What all models of a few overlapping rules share, such as scorecards and alert lists."""
