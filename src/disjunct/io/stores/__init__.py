"""Tables that are more than one file: a folder of Parquet, a Delta table, a database's query.

Each settles once which rows there are, and gives a function that reads those same rows as often as
it is called. So the two passes over a long table agree, even while others write to it.
"""
