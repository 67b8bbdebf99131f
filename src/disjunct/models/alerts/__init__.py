"""Alert lists: a row is flagged if any rule holds."""
