"""Write churn.csv and next-month.csv: invented customers, as untidy as a spreadsheet export."""

from pathlib import Path

import numpy as np
import pandas as pd

ROWS = 1_500


def customers(seed: int, fee_rise: float, risk_of_calls: float) -> pd.DataFrame:
    random = np.random.default_rng(seed)
    signed_up = pd.Timestamp("2022-01-01") + pd.to_timedelta(random.integers(1_000, size=ROWS), "D")
    plan = random.choice(["monthly", "annual", "two-year"], ROWS, p=[0.5, 0.3, 0.2])
    fee = random.gamma(6, 9, ROWS) + fee_rise
    calls = random.poisson(1.3, ROWS)
    region = random.choice(["EU", "NA", "APAC", "LATAM"], ROWS)

    risk = -4.6 + 1.7 * (plan == "monthly") + 0.025 * (fee - 54) + risk_of_calls * (calls > 2)
    risk += 1.2 * (signed_up > "2024-02-01") + 0.7 * (region == "LATAM")
    frame = pd.DataFrame(
        {
            "customer": [f"C{number:05}" for number in random.permutation(ROWS)],
            "signed up": signed_up.strftime("%d.%m.%Y"),
            "plan": plan,
            "region": region,
            "monthly fee": [f"{each:.2f} €".replace(".", ",") for each in fee],
            "support calls": calls.astype(str),
            "churn": np.where(risk + random.logistic(size=ROWS) > 0, "yes", "no"),
        }
    )
    for name, gap in (("plan", ""), ("monthly fee", "n/a"), ("support calls", "?")):
        frame.loc[random.random(ROWS) < 0.04, name] = gap
    frame.loc[frame.churn == "yes", "churn"] = random.choice(
        ["yes", "Yes "], (frame.churn == "yes").sum(), p=[0.9, 0.1]
    )
    return frame


# A month later, fees have risen, and customers who call support no longer leave for it.
for name, frame in (("churn", customers(0, 0, 2.4)), ("next-month", customers(1, 15, 0))):
    text = "Customer export (invented data)\n\n" + frame.to_csv(sep=";", index=False)
    Path(__file__).with_name(f"{name}.csv").write_text(text, encoding="utf-8")
