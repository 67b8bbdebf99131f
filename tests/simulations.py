"""Tables drawn from known populations, to set a model's stated figures beside the truth.

The tests take a few of them, and `benchmarks/stated_figures.py` many.
"""

from functools import partial
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.special import expit, logit
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score

from disjunct.assess.fairness import fairness_of
from disjunct.assess.records import Source
from disjunct.assess.scored import Answers, Scored
from disjunct.models.scorecard.lines import printed_lines
from disjunct.rules.conditions import holds
from disjunct.rules.formulas import SumOfPoints

N_ROWS = 4_000
FRESH_ROWS = 100_000
LEAST_FRESH_ROWS = 50  # in a rule, for its true rate to be known
QUEUE = 0.1  # the budget at which a threshold is checked


class Draw(NamedTuple):
    X: pd.DataFrame
    y: np.ndarray
    fresh_x: pd.DataFrame
    fresh_y: np.ndarray
    roles: dict  # what `fit` takes beside X and y


def cases(random, n_rows, n_noise=5):
    """Four causes, and columns of noise."""
    X = pd.DataFrame(random.normal(size=(n_rows, n_noise)).round(3)).add_prefix("noise")
    X["fee"] = random.uniform(0, 100, n_rows).round(2)
    X["debt"] = random.normal(size=n_rows).round(3)
    X["calls"] = random.poisson(1.5, n_rows)
    X["plan"] = pd.Categorical.from_codes(random.integers(5, size=n_rows), list("abcde"))
    return X


def log_odds(X, base=-3.7, fee_effect=2.0):
    fee = fee_effect * (X["fee"] > 85)
    return (base + fee + 0.7 * X["debt"] + 1.2 * (X["calls"] >= 3) + (X["plan"] == "a")).to_numpy()


def labels(random, log_odds):
    return (random.random(len(log_odds)) < expit(log_odds)).astype(int)


def population(random, n_rows, n_noise=5, base=-3.7):
    X = cases(random, n_rows, n_noise)
    return X, labels(random, log_odds(X, base))


def in_few_values(X):
    signs = np.sign(X.filter(regex="noise|debt") + 1e-4)
    return X.assign(**signs, fee=np.where(X["fee"] > 85, 100, 0), calls=X["calls"].clip(upper=3))


def independent(random):
    return Draw(*population(random, N_ROWS), *population(random, FRESH_ROWS), {})


def sampled_negatives(random):
    X, y = population(random, 5 * N_ROWS, base=-4.7)
    kept = (y == 1) | (random.random(len(y)) < 0.1)
    weights = np.where(y[kept] == 1, 1.0, 10.0)
    fresh = population(random, FRESH_ROWS, base=-4.7)
    return Draw(X[kept], y[kept], *fresh, {"sample_weight": weights})


def uneven_weights(random):
    """A survey: each row's chance of being drawn depends on a cause, and on chance itself."""
    X, y = population(random, 7 * N_ROWS)
    chances = np.minimum(
        1, 0.1 * np.exp(0.5 * X["debt"] + random.normal(0, 0.7, len(y)))
    ).to_numpy()
    kept = random.random(len(y)) < chances
    fresh = population(random, FRESH_ROWS)
    return Draw(X[kept], y[kept], *fresh, {"sample_weight": 1 / chances[kept]})


def copies(random, label):
    """Each row of one class five times, in training and in new rows alike."""

    def copied(n_rows):
        X, y = population(random, n_rows)
        rows = random.permutation(np.repeat(np.arange(n_rows), np.where(y == label, 5, 1)))
        return X.iloc[rows], y[rows]

    return Draw(*copied(N_ROWS // 2), *copied(FRESH_ROWS // 2), {})


def ten_each(random, n_cases):
    return *population(random, n_cases), np.full(n_cases, 10)


def ten_of_noise(random, n_cases):
    X, y, times = ten_each(random, n_cases)
    return X.filter(like="noise"), y, times


def a_few_often(random, n_cases):
    """Most cases have a row or two, and some have dozens."""
    times = np.ceil(random.lognormal(0.5, 1.2, n_cases)).astype(int).clip(max=100)
    return *population(random, n_cases), times


def ten_of_few_values(random, n_cases):
    """Some separate cases are alike too, so chance could be the cause of any pair."""
    X, y, times = ten_each(random, n_cases)
    return (
        in_few_values(X[["noise0", "noise1", "noise2", "fee", "debt", "calls", "plan"]]),
        y,
        times,
    )


WAYS_TO_COPY = {
    "ten of each case": ten_each,
    "ten of each, pure noise": ten_of_noise,
    "a few cases often": a_few_often,
    "ten of each, few values": ten_of_few_values,
}


def auc_under_copies(classifier, way, relabelled, seed, n_cases=1_500):
    """The promised AUC, and that on new cases, whose copies are relabelled at the same rate."""
    random = np.random.default_rng(seed)

    def copied(n_cases):
        X, y, times = WAYS_TO_COPY[way](random, n_cases)
        rows = random.permutation(np.repeat(np.arange(n_cases), times))
        return X.iloc[rows], y[rows] ^ (random.random(len(rows)) < relabelled)

    classifier.fit(*copied(n_cases))
    fresh_x, fresh_y = copied(FRESH_ROWS // 4)
    on_new_cases = roc_auc_score(fresh_y, classifier.predict_proba(fresh_x)[:, 1])
    return classifier._model.baseline.promise.auc, on_new_cases


def identical_block(random):
    """7% of the cases have no record, so that they are all alike, and 27% of those are positive."""

    def with_block(n_rows):
        X, y = population(random, n_rows)
        in_block = random.random(n_rows) < 0.07
        y[in_block] = random.random(in_block.sum()) < 0.27
        return X.mask(np.broadcast_to(in_block[:, None], X.shape)), y

    return Draw(*with_block(N_ROWS), *with_block(FRESH_ROWS), {})


FIXED_COLUMNS = ["fee", "plan", "noise0", "noise1"]  # which never change for one customer


def customers(random, n_rows):
    """Of 15 rows each, with a risk of their own."""
    customer = np.arange(n_rows) // 15
    X = cases(random, n_rows)
    for name in FIXED_COLUMNS:
        X[name] = X[name].iloc[customer].array
    own_risk = random.normal(size=n_rows)[customer]
    return X, labels(random, log_odds(X, base=-4.0) + own_risk), customer, own_risk


def groups(random):
    """New rows are of new customers."""
    X, y, customer, _ = customers(random, N_ROWS)
    fresh_x, fresh_y, *_ = customers(random, 3 * FRESH_ROWS)
    return Draw(X, y, fresh_x, fresh_y, {"groups": customer})


def over_time(random, fee_effect):
    """The fee's effect is a function of time, from 0 to 1. New rows come from the end."""
    X = cases(random, 3 * N_ROWS // 2)
    time = np.sort(random.random(len(X)))
    y = labels(random, log_odds(X, fee_effect=fee_effect(time)))
    fresh_x = cases(random, FRESH_ROWS)
    fresh_y = labels(random, log_odds(fresh_x, fee_effect=fee_effect(1.0)))
    if fee_effect(1.0) == 0:
        X, fresh_x = (each.rename(columns={"fee": "noise_fee"}) for each in (X, fresh_x))
    return Draw(X, y, fresh_x, fresh_y, {"time": time})


def passing_groups(random, life=0.1):
    """Each customer has their rows within this share of the time."""
    drawn = groups(random)
    customer = drawn.roles["groups"]
    starts = random.uniform(0, 1 - life, customer.max() + 1)
    time = starts[customer] + life * random.random(len(customer))
    return drawn._replace(roles={"groups": customer, "time": time})


def lasting_groups(random):
    """The customers are there throughout, so the new rows are theirs too."""
    X, y, customer, own_risk = customers(random, N_ROWS)
    alike = random.integers(N_ROWS, size=FRESH_ROWS)
    fixed = {name: X[name].iloc[alike].array for name in FIXED_COLUMNS}
    fresh_x = cases(random, FRESH_ROWS).assign(**fixed)
    fresh_y = labels(random, log_odds(fresh_x, base=-4.0) + own_risk[alike])
    return Draw(X, y, fresh_x, fresh_y, {"groups": customer, "time": random.random(N_ROWS)})


def unfinished(random, is_by_start):
    """Half of the cases are cut short: lost at random, or too new. The horizon is 12."""
    X = cases(random, 2 * N_ROWS)
    until_event = -12 * random.exponential(size=len(X)) / np.log1p(-expit(log_odds(X)))
    start = random.uniform(0, 24, len(X))
    until_lost = 24 - start if is_by_start else random.exponential(16, len(X))
    roles = {"follow_up": np.minimum(until_event, until_lost), "horizon": 12}
    if is_by_start:
        roles["time"] = start
    return Draw(X, 1 * (until_event <= until_lost), *population(random, FRESH_ROWS), roles)


def very_rare(random):
    """0.2% positives."""
    fresh = population(random, 10 * FRESH_ROWS, base=-7.7)
    return Draw(*population(random, 10 * N_ROWS, base=-7.7), *fresh, {})


def noise_columns(random, has_causes):
    X, y = population(random, N_ROWS // 2, n_noise=200)
    fresh_x, fresh_y = population(random, FRESH_ROWS // 2, n_noise=200)
    if has_causes:
        return Draw(X, y, fresh_x, fresh_y, {})
    return Draw(X.filter(like="noise"), y, fresh_x.filter(like="noise"), fresh_y, {})


def faint_causes(random):
    """One clear slope and six faint ones among noise, with 3% positives."""

    def faint(n_rows):
        X = cases(random, n_rows, n_noise=15)
        causes = pd.DataFrame(random.normal(size=(n_rows, 6)).round(3)).add_prefix("cause")
        effects = 0.8 * X["debt"] + 0.25 * causes.sum(axis=1)
        noise = X.drop(columns="debt").add_prefix("noise_")
        return noise.join(X["debt"]).join(causes), labels(random, effects.to_numpy() - 4.0)

    return Draw(*faint(N_ROWS), *faint(FRESH_ROWS), {})


def coarse_columns(random):
    """So few values that most rows have equals, by chance."""

    def coarse(n_rows):
        X = in_few_values(cases(random, n_rows, n_noise=2))
        return X, labels(random, log_odds(X))

    return Draw(*coarse(N_ROWS), *coarse(FRESH_ROWS), {})


SETTINGS = {
    "independent rows": independent,
    "sampled negatives": sampled_negatives,
    "uneven weights": uneven_weights,
    "copied negatives": partial(copies, label=0),
    "copied positives": partial(copies, label=1),
    "a block of identical rows": identical_block,
    "groups": groups,
    "a steady pattern in time": partial(over_time, fee_effect=lambda time: 2.0),
    "a pattern that stops": partial(over_time, fee_effect=lambda time: 2.5 * (time < 0.6)),
    "a pattern that fades": partial(over_time, fee_effect=lambda time: 3.0 * (1 - time)),
    "groups that come and go": passing_groups,
    "groups that stay": lasting_groups,
    "half of the cases lost": partial(unfinished, is_by_start=False),
    "half of the cases too new": partial(unfinished, is_by_start=True),
    "0.2% positives": very_rare,
    "200 noise columns": partial(noise_columns, has_causes=True),
    "nothing but noise": partial(noise_columns, has_causes=False),
    "faint causes": faint_causes,
    "coarse columns": coarse_columns,
}


def draw(setting, seed):
    return SETTINGS[setting](np.random.default_rng(seed))


class Comparison(NamedTuple):
    errors: dict  # promised less true: precision, recall and share flagged
    rules: pd.DataFrame  # `rules_`, with `truth`, `is_covered` and `is_wrong`
    lines: pd.DataFrame  # of a card's tables: `rate`, `truth`, `is_covered` and the rule's `trust`
    queue_ratio: float  # the share that a budget's threshold flags, over the stated one
    covers_slope: float  # 1 if the folds' interval holds the true calibration slope; NaN if none


def has_gap_by_chance(seed, n_groups, flagged_share, n_rows=3_000):
    """Whether a gap is shown between groups of uneven size, to which rows belong at random."""
    random = np.random.default_rng(seed)
    group = random.choice(n_groups, n_rows, p=random.dirichlet(np.full(n_groups, 5)))
    ones = np.ones(n_rows)
    answers = Answers(ones, ones / 2, random.random(n_rows) < flagged_share)
    scored = Scored.of(answers, Source("new"), np.arange(n_rows), ones, ones)
    groups = {str(number): scored.take(group == number) for number in np.unique(group)}
    _, gaps = fairness_of({"group": groups}, flag_means=None)
    return any(not gap.could_be_chance for gap in gaps)


def compare(classifier, drawn):
    """Fit the classifier, and set what it states beside the fresh rows."""
    model = classifier.fit(drawn.X, drawn.y, **drawn.roles)._model
    values = classifier._values(drawn.fresh_x)
    predictions = model.predict(values)
    flagged = predictions.classes == 1
    positive = drawn.fresh_y == 1
    promise = model.baseline.promise
    errors = {
        "precision": np.nan,
        "recall": promise.recall - flagged[positive].mean(),
        "flagged": promise.flagged - flagged.mean(),
    }
    if promise.precision is not None and flagged.any():
        errors["precision"] = promise.precision - positive[flagged].mean()

    cuts = model.cuts()
    stated = cuts.shares[cuts.nearest(QUEUE)]
    queued = (predictions.probabilities[:, 1] > cuts.threshold_for(QUEUE)).mean()
    rules = _rules_with_truth(classifier, values, predictions, positive)
    lines = _lines_with_truth(classifier, values, positive)
    covers_slope = _covers_slope(model, predictions.probabilities[:, 1], positive)
    return Comparison(errors, rules, lines, queued / stated if stated else np.nan, covers_slope)


def _covers_slope(model, probabilities, positive):
    stated = model.review.folds.calibration.slope
    if stated is None or not np.ptp(probabilities):
        return np.nan
    line = LogisticRegression(C=1e6).fit(logit(probabilities)[:, None], positive)
    return float(stated.low <= line.coef_.item() <= stated.high)


def _lines_with_truth(classifier, values, positive):
    model = classifier._model
    lines = []
    if isinstance(model.formula(), SumOfPoints):
        figures = model.line_figures
        trust = classifier.rules_["trust"]
        for index, (factor, table, line) in enumerate(printed_lines(model.scorer)):
            rows = holds(table.printed_rule(line), values)
            if rows.sum() >= LEAST_FRESH_ROWS:
                truth = positive[rows].mean()
                is_covered = figures.lows[index] <= truth <= figures.highs[index]
                lines.append((figures.rates[index], truth, is_covered, trust[factor], rows.mean()))
    return pd.DataFrame(lines, columns=["rate", "truth", "is_covered", "trust", "share"])


def _rules_with_truth(classifier, values, predictions, positive):
    model = classifier._model
    rules = classifier.rules_
    members = model.members(values, predictions)
    rows = np.bincount(members.rules, minlength=len(rules))
    rates = np.bincount(members.rules, positive[members.rows], len(rules)) / np.maximum(rows, 1)
    for_positive = rules["class"] == 1
    rules["truth"] = np.where(for_positive, rates, 1 - rates)
    rules["is_covered"] = rules["truth"].between(rules["precision_low"], rules["precision_high"])

    # A card's rule claims a direction given the other rules, and any other a lead over a guess.
    points_wrongly = np.where(for_positive, rates <= positive.mean(), rates >= positive.mean())
    if isinstance(model.formula(), SumOfPoints) and len(rules):
        activations = model.scorer.activations(values).T
        true_points = LogisticRegression(C=100).fit(activations, positive).coef_[0]
        points_wrongly = true_points * rules["points"] <= 0
    is_noise = ~rules["conditions"].str.contains(r"\b(?:fee|debt|calls|plan|cause\d)\b|missing")
    rules["is_wrong"] = points_wrongly | is_noise
    return rules[(rows >= LEAST_FRESH_ROWS) & rules["precision"].notna()]
