"""The second stage of reading: from columns of text to numbers, dates and levels."""
