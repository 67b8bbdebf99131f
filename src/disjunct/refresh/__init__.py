"""Bring a scorecard or an alert list up to date, and change as little of it as possible.

Every change must be approved again, so a refresh is an ordinary fit that starts from the earlier
model. Its log-odds are an offset, and its points a prior. A change is kept only if it is worth its
price, and if some rate has really moved. `account` says what changed, and why.
"""
