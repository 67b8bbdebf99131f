"""Write payments.csv: an invented log of card payments, in which fraud comes in bursts."""

from pathlib import Path

import numpy as np
import pandas as pd

SECONDS_PER_DAY = 86_400
SHOPS = 300


def payments(n_cards: int, n_days: int, seed: int) -> pd.DataFrame:
    """Each card has its own pace, its usual amount and a few usual shops."""
    random = np.random.default_rng(seed)
    span = n_days * SECONDS_PER_DAY
    cards = np.arange(n_cards)
    card = np.repeat(cards, random.poisson(n_days * random.gamma(2, 0.25, n_cards)))
    usual = pd.DataFrame({"card": card, "second": random.uniform(0, span, len(card)), "fraud": 0})

    # Honest people go on shopping trips, and thieves spend what they can within hours.
    trips = _bursts(random, random.choice(cards, n_cards * n_days // 40), span, 2, 5_000)
    thefts = _bursts(random, random.choice(cards, n_cards * n_days // 250), span, 4, 1_500)
    log = pd.concat([usual, trips.assign(fraud=0), thefts.assign(fraud=1)])
    log = log[log["second"] < span].sort_values("second")

    card, is_fraud = log["card"].to_numpy(), log["fraud"].to_numpy()
    is_new_shop = random.random(len(log)) < np.where(is_fraud, 0.8, 0.15)
    shop = 7 * card + random.integers(np.where(is_new_shop, SHOPS, 3))
    amount = np.exp(random.normal(3, 0.5, n_cards)[card] + random.normal(0.4 * is_fraud, 0.8))
    is_online = random.random(len(log)) < np.where(is_fraud, 0.55, 0.3)
    return pd.DataFrame(
        {
            "time": pd.Timestamp("2025-03-01") + pd.to_timedelta(log["second"].astype(int), "s"),
            "card": [f"K{number:04}" for number in card],
            "shop": [f"S{number % SHOPS:03}" for number in shop],
            "channel": np.where(is_online, "online", "in person"),
            "amount": amount.round(2),
            "fraud": is_fraud,
        }
    ).reset_index(drop=True)


def _bursts(
    random: np.random.Generator, cards: np.ndarray, span: int, more: float, seconds_apart: float
) -> pd.DataFrame:
    """One on each of these cards, with a first payment and so many `more` on average."""
    burst = np.repeat(np.arange(len(cards)), 1 + random.poisson(more, len(cards)))
    waits = pd.Series(random.exponential(seconds_apart, len(burst))).groupby(burst).cumsum()
    starts = random.uniform(0, span, len(cards))
    return pd.DataFrame({"card": cards[burst], "second": starts[burst] + waits})


if __name__ == "__main__":
    payments(250, 30, seed=0).to_csv(Path(__file__).with_name("payments.csv"), index=False)
