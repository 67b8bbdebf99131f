-- Whom the retention team should call. One SQL condition a line.
"support calls" >= 3 AND plan = 'monthly'
"monthly fee" > 85 AND "signed up" >= '2024-02-01'
region IN ('EU', 'APAC') AND plan = 'two-year'  -- a hunch
