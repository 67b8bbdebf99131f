"""The HVDM distance, and exact nearest-neighbour search under it."""
