"""What is large enough to act on. A smaller change can be real, but calls for nothing new.

A change must also be beyond chance: see `change.py`. Each ratio is one of odds.
"""

# A rule
RULE_RATIO = 1.5  # of its rows' being right, beyond what the base rate explains
RULE_FALL = 0.05  # of its precision, for an alarm; or else half of the rare class's share
KEPT_EFFECT = 0.5  # a refresh retires a rule that has kept less than this share of its effect
REFRESH_GAIN = 0.005  # of the deviance that a card explains, for a change: about 0.1 of AUC

# The outcomes as a whole
AUC_FALL = 0.02
LOST_LEAD = 0.2  # or this share of AUC's lead over a guess, for a model that barely ranks
LEVEL_RATIO = 1.2  # of the base rate, or of the outcomes to the probabilities
RECALIBRATION_RATIO = 1.1  # lower, so that a refresh mends whatever would raise the alarm
GROUP_RATIO = 1.3  # of one group's outcomes to what is expected of them
KEPT_SLOPE = 0.7  # of the outcomes' log-odds on the model's; 1 is right

# The rows that are flagged, or that a rule covers
BUDGET_RATIO = 1.25  # which a review team would feel
COVERAGE_RATIO = 1.5
COVERAGE_CHANGE = 0.01  # of all rows
FLAGGED_RATIO = 2.0  # for a warning from `predict`, which is for a broken feed and not for drift

# A column
DRIFT_SHARE = 0.05  # of the rows: in gaps, new levels or values out of range
GAPS_RATIO = 1.5
STABILITY_INDEX = 0.1  # the population stability index from which lenders take note
BROKEN_SHARE = 0.3  # of the rows, for a warning from `predict`
