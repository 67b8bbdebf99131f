"""What an export computes, in the plain nodes of `expressions/plain.py` and a few more.

Answers are built on "value" leaves, which stand for a model's columns. `cells.py` then puts in how
each is read from the table. The further operations are:

    SUM, MAX    of numbers, none of them missing
    lookup      the result that its value pairs with its operand, or else a gap
    whole       a whole number in an integer type
    DIGITS      a whole number as text
    LEADING     the run of certain characters with which a text starts. A - stands first or last
    SKIP        the text after that run
    has text    whether its column's cell holds anything but a word or a code for a gap
    noted       its operand, with a comment for the reader
"""
