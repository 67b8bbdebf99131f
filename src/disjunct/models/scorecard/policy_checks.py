"""Refuse a policy that no card can meet, and say where its fixed points need a second look."""

import numpy as np

from disjunct._text import fine_percent, in_words
from disjunct.assess import limits
from disjunct.errors import DisjunctError, Note, counted, listing
from disjunct.metrics.shares import odds_ratio
from disjunct.models.model import Model
from disjunct.models.spec import FitSpec
from disjunct.policy.constraints import RAISES, WORST, Constraints
from disjunct.policy.places import at, column_place
from disjunct.policy.records import NO_POLICY, Policy
from disjunct.rules.conditions import rows_with
from disjunct.rules.factors import Factor
from disjunct.rules.formulas import SumOfPoints
from disjunct.rules.tables import PointsTable
from disjunct.table.schema import UNSEEN
from disjunct.table.table import Table


def require_room(spec: FitSpec, n_given: int, constraints: Constraints, table: Table) -> None:
    policy = spec.policy or NO_POLICY
    required = constraints.required
    if not policy.card.search and not n_given and not required:
        raise DisjunctError(
            "The policy has search = false, but no cuts, groups, rules or required columns. Add "
            "some, or remove that line."
        )
    if policy.card.search and required and n_given + len(required) > spec.most_rules:
        names = listing(table.schema[column].name for column in required)
        others = f", and {counted(n_given, 'rule')} of yours" if n_given else ""
        raise DisjunctError(
            f"The policy puts {names} on the card{others}, which clashes with a limit of "
            f"{counted(int(spec.most_rules), 'rule')}.",
            "Raise {max_rules}, or require fewer.",
        )
    for column in required:
        own = constraints.on(column)
        cells = table.values[column]
        amounts = cells[~np.isnan(cells) & ~np.isin(cells, own.special or ())]
        n_kinds = len(np.unique(amounts))
        if own.bands:
            n_kinds = sum(bool(band.has_cells(amounts).any()) for band in own.bands)
        if n_kinds < 2:
            with at(column_place(table.schema[column].name)):
                raise DisjunctError(
                    "It must be on the card, but its values are all alike, or all in one band. "
                    "Change its bands, or remove it."
                )


def fixed_points_notes(
    policy: Policy, is_base_fixed: bool, model: Model, real: Table
) -> list[Note]:
    notes = []
    if strays := _with_stray_points(policy):
        notes.append(
            Note(
                f"The policy gives the bands of {listing(strays)} no points, so those of their "
                "gaps, special codes and other values are learned too."
            )
        )
    if policy.card.base is not None and not is_base_fixed:
        notes.append(Note("Some points are learned, so the policy's base is learned again too."))
    if is_base_fixed:
        expected = float(np.average(model.probabilities(real.values)[:, 1], weights=real.weights))
        observed = float(np.average(real.labels, weights=real.weights))
        ratio = odds_ratio(expected, observed)
        if max(ratio, 1 / ratio) > limits.LEVEL_RATIO:
            text = (
                f"With the policy's base, the card expects {fine_percent(expected)} of these rows "
                f"to be positive, and {fine_percent(observed)} are."
            )
            notes.append(Note(text, "Remove base from [card] to have it learned.", "warning"))
    return notes


def breach_notes(model: Model, constraints: Constraints) -> list[Note]:
    """Only a rule that an earlier release learned can break its policy, since that proved less."""
    card = model.formula()
    if isinstance(card, SumOfPoints):
        breaks = [_breaks(factor, constraints, card.risk_sign) for factor in card.factors]
    else:
        breaks = [RAISES not in constraints.allowed_signs(rule) for rule in model.rules]
    if not any(breaks):
        return []
    numbers = in_words([str(index + 1) for index in np.flatnonzero(breaks)])
    text = (
        f"These rules are from an earlier release, and break the policy on some rows: {numbers}. "
        "Fit afresh for a model that keeps to it on every row."
    )
    return [Note(text, kind="warning")]


def _breaks(factor: Factor, constraints: Constraints, risk_sign: int) -> bool:
    sign = risk_sign * int(np.sign(factor.points))
    if not isinstance(factor, PointsTable):
        return bool(sign) and sign not in constraints.allowed_signs(factor.rule)
    own = constraints.on(factor.column)
    steps = sign * np.diff([end for line in factor.ranges for end in line.ends])
    if own.is_left_off or (steps * own.direction < 0).any():
        return True
    if own.gaps != WORST or own.is_fixed:
        return False
    strays = [np.nan, UNSEEN] if own.has_levels else [np.nan]
    shares = factor.activations(rows_with(factor.column, strays))
    return bool((shares != (sign > 0)).any())


def _with_stray_points(policy: Policy) -> list[str]:
    names = []
    for name, own in policy.columns.items():
        has_some = own.other is not None or own.special_points or isinstance(own.missing, int)
        if has_some and own.points is None:
            names.append(name)
    return names
