"""The second stage for new rows: read their text as a fitted model's columns were read.

New rows get no fresh guesses, or a small batch could change a column's kind. A cell that does not
fit scores as missing and is counted, and a column that mostly does not fit is an error.
"""
