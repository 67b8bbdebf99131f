"""Read tables as people save them, and write them safely."""
