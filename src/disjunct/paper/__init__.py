"""The replication of the paper, and the only home of test-fold scoring."""
