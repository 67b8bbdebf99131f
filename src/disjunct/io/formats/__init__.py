"""The first stage of reading: from a file of any format to named columns.

The content decides the format. Each reader yields a `RawTable`, whose cells are still text unless
the file stores types. For delimited text, `layout` finds the header among titles and totals.
"""
