"""C4.5 trees, whose rules are their leaves."""
