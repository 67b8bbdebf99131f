"""A table as learners see it, and the problem that it poses.

A `Table` is one array of floats, `values[column, row]`, with a schema that says what they mean. A
`Problem` adds the labels, and the columns that have a role: weight, group, time. Its `splits` keep
groups and copies together and run forward in time, so no learner needs to know of those.
"""
