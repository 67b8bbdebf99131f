"""The first stage of reading: from a file of any format to named columns of text."""
