"""Alert lists: a row is flagged if any rule holds.

The rules are chosen together to catch most positives within a budget of rows. A row belongs to the
first rule that it meets, so a later rule is credited only with what the earlier ones missed.
"""
