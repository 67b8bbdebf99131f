"""The most that disjunct will read. Each is set far above real use."""

COLUMNS = 20_000
LEVELS = 100_000
CLASSES = 100
CELL_CHARACTERS = 1_000_000
DECOMPRESSED_BYTES = 8 * 2**30
# A file that unpacks to more than ANY_RATIO_BYTES may do so by at most this factor.
COMPRESSION_RATIO, ANY_RATIO_BYTES = 400, 64 * 2**20
