"""The second stage of reading: from columns of text to numbers, dates and levels.

A column is tried as each kind, and takes the one that reads nearly all of its cells. The choice is
saved with the model, so it is made once. Where two readings fit equally, as with 01/02/2024, the
user is asked, since a wrong guess would be silent.
"""
