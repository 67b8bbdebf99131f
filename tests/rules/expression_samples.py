"""A table of awkward cells, and seeded SQL expressions on it that DuckDB can also run as typed."""

import numpy as np
import pandas as pd

TYPES = {
    "n": "BIGINT",
    "k": "BIGINT",
    "x": "DOUBLE",
    "job": "TEXT",
    "town": "TEXT",
    "flag": "BOOLEAN",
    "opened": "DATE",
    "seen": "TIMESTAMP",
}
JOBS = ["Driver", "truck driver", "50% owner", "a_b", "o'neil", "Élève", "[x]*", "E1", "b\\c", "z"]
NEW_JOBS = ["DRIVER!", "élève", "axb", "zz top"]

# Each {kind} is filled with an expression of that kind.
FORMS = {
    "number": [
        *(f"({{number}} {sign} {{number}})" for sign in "+-*"),
        "({number} / NULLIF({number}, 0))",
        "(n % NULLIF(k, 0))",
        "(- {number})",
        *(f"{name}({{number}})" for name in ("ABS", "FLOOR", "CEIL", "SIGN")),
        *(
            f"{name}({{number}}, {{number}})"
            for name in ("COALESCE", "GREATEST", "LEAST", "NULLIF")
        ),
        "ROUND(x)",
        "ROUND(x, 1)",
        "POWER({number}, 2)",
        "SQRT(ABS({number}))",
        "LENGTH({text})",
        "CASE WHEN {condition} THEN {number} ELSE {number} END",
        "CASE WHEN {condition} THEN {number} END",
        *(f"DATEDIFF('{unit}', {{date}}, {{date}})" for unit in ("day", "month", "year")),
        *(f"EXTRACT({part} FROM {{date}})" for part in ("year", "quarter", "month", "day", "dow")),
        "EXTRACT(hour FROM seen)",
    ],
    "text": [
        "SUBSTR({text}, 2, 3)",
        "LEFT({text}, 2)",
        "RIGHT({text}, 3)",
        "REPLACE({text}, 'r', 'rr')",
        "TRIM({text})",
        "({text} || {text})",
        "COALESCE({text}, 'none')",
        "UPPER(town)",
        "CASE WHEN {condition} THEN {text} ELSE {text} END",
    ],
    "date": [
        "({date} + INTERVAL '1 month')",
        "({date} - INTERVAL '3 years')",
        "({date} + INTERVAL '36 hours')",
        "CAST({date} AS DATE)",
        "COALESCE({date}, {date})",
    ],
    "condition": [
        *(f"({{number}} {sign} {{number}})" for sign in ("<", ">=", "=", "<>")),
        *(f"({{text}} {sign} {{text}})" for sign in ("<", "=")),
        "({date} > {date})",
        "({number} BETWEEN -1 AND {number})",
        "({number} IN (0, 1, 2))",
        "({text} NOT IN ('Driver', 'oslo'))",
        "({text} LIKE '%river')",
        "({text} NOT LIKE 'a_b')",
        "({text} LIKE '%#%%' ESCAPE '#')",
        "({text} LIKE '[x]*')",
        "({text} LIKE 'b\\c')",
        "(job ILIKE 'élè%')",
        "({number} IS NULL)",
        "({condition} AND {condition})",
        "({condition} OR {condition})",
        "(NOT {condition})",
        "({condition} IS NOT TRUE)",
    ],
}
LEAVES = {
    "number": ["n", "k", "x", "(2 * n)", "(0.5 - x)"],
    "text": ["job", "town"],
    "date": ["opened", "seen"],
    "condition": ["flag", "(n > 0)"],
}


def awkward_table(n_rows, seed, jobs=JOBS):
    random = np.random.default_rng(seed)
    days = ["2024-01-31", "2024-02-29", "2023-12-31", "2000-03-01", "1965-07-04", "2024-03-01"]
    moments = pd.to_datetime(random.choice(days, n_rows))
    frame = pd.DataFrame(
        {
            "n": pd.array(random.integers(-9, 10, n_rows), "Int64"),
            "k": pd.array(random.integers(-2, 4, n_rows), "Int64"),
            "x": random.integers(-40, 40, n_rows) / 4,
            "job": random.choice(jobs, n_rows),
            "town": random.choice(["Oslo", "oslo", "New York", "B"], n_rows),
            "flag": pd.array(random.random(n_rows) < 0.5, "boolean"),
            "opened": pd.to_datetime(random.choice(days, n_rows)),
            "seen": moments + pd.to_timedelta(random.integers(86_400, size=n_rows), "s"),
        }
    )
    return frame.mask(random.random(frame.shape) < 0.12)


def expression(kind, depth, random, form=None):
    if depth == 0:
        return str(random.choice(LEAVES[kind]))
    text = form or str(random.choice(FORMS[kind]))
    for part in FORMS:
        while f"{{{part}}}" in text:
            filling = expression(part, int(random.integers(depth)), random)
            text = text.replace(f"{{{part}}}", filling, 1)
    return text


def one_of_each_form(seed):
    random = np.random.default_rng(seed)
    return [expression(kind, 3, random, form) for kind in FORMS for form in FORMS[kind]]
