"""Tables as the kernels see them, and the ways in and out."""
