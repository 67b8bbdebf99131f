"""The replication of the paper, and the only home of test-fold scoring.

It runs the paper's six treatments as a study, and scores each in two ways: on held-out rows, and
optimistically, with leaves scored on the very rows that judge them. The second is only there to
compare with the published figures. An import contract keeps it from everything else.
"""
