"""The one way to review a table's columns, for the command, for Python and for a model's page."""

from dataclasses import replace

import numpy as np
from msgspec import structs
from threadpoolctl import threadpool_limits

from disjunct._arrays import Floats, Ints, none_if_nan, sums_by
from disjunct.additive.model import FullModel
from disjunct.additive.row_order import in_own_order
from disjunct.columns.bins import Binned, binned
from disjunct.columns.copies import near_copies
from disjunct.columns.periods import Periods, periods_of, stability_of
from disjunct.columns.records import Bin, ColumnReview, TableReview
from disjunct.columns.strength import Parts, Strength, design_effect_of, plain_weights, strength_of
from disjunct.columns.uses import Alone, Reasons, rules_by_column
from disjunct.errors import first_few
from disjunct.models.contributions import column_contributions
from disjunct.models.model import Model
from disjunct.models.saved_review import ColumnUse
from disjunct.models.training import Weighing
from disjunct.policy.binding import constraints_of, with_own_names
from disjunct.policy.constraints import FREE
from disjunct.policy.records import Policy
from disjunct.table.problem import ColumnCells, Problem
from disjunct.table.roles import RoleNames
from disjunct.table.splits import Splitter
from disjunct.table.target import require_two_of_each

FOLDS = 10  # so that each learns from nearly all rows
MOST_NAMED_COPIES = 3
MOST_COMPARED = 300  # of the strongest columns; to compare all of thousands would take minutes


def with_column_uses(model: Model, problem: Problem, full: FullModel | None = None) -> Model:
    """The same model, with the short table for its page.

    `problem` is what it was fitted on. Any `full` model that it was made from spares a second one.
    """
    assert model.review is not None
    if full is None or model.n_given or model.treatment != "scorecard":
        problem, full = in_own_order(problem), None
    with threadpool_limits(1, "blas"):
        reviews, alone = _reviews(problem, model.policy, model, periods=None, n_strongest=0)
        _add_uses(reviews, model, problem, alone, full)
    uses = [
        ColumnUse(each.column, each.information_value, each.auc, bool(each.used), each.why)
        for each in sorted(reviews.values(), key=_strongest_first)
    ]
    return replace(model, review=structs.replace(model.review, columns=uses))


def with_questions(problem: Problem) -> Problem:
    """With the doubt that a fit would raise about a column that carries too good a result."""
    require_two_of_each(problem.target, problem.table)
    _, questions = column_contributions(problem)
    return replace(problem, notes=(*problem.notes, *questions))


def review_of(problem: Problem, policy: Policy, model: Model | None) -> TableReview:
    problem = in_own_order(problem)
    periods = periods_of(problem)
    with threadpool_limits(1, "blas"):  # so that the words do not depend on the cores
        reviews, alone = _reviews(problem, policy, model, periods, MOST_COMPARED)
        if model is not None:
            _add_uses(reviews, model, problem, alone, full=None)
    for name in {name for note in problem.notes for name in note.suspects}:
        reviews[name].notes.insert(0, "Possible leak.")
    return TableReview(
        columns=sorted(reviews.values(), key=_strongest_first),
        base_rate=float(np.average(problem.table.labels, weights=problem.table.weights)),
        has_model=model is not None,
        has_periods=periods is not None,
    )


def _reviews(
    problem: Problem, policy: Policy, model: Model | None, periods: Periods | None, n_strongest: int
) -> tuple[dict[str, ColumnReview], dict[str, Alone]]:
    """Of every column. The protected ones get figures too, though they are no candidates.

    Near copies are sought only among the `n_strongest` columns and those that the model uses.
    """
    table = problem.table
    evidence = Weighing.of(table, problem.splitter).by_case
    folds = Parts(evidence, _fold_numbers(problem.splitter))
    columns, all_bins = _binned_columns(problem, policy)
    strengths = []
    for own in all_bins:
        design_effect = design_effect_of(own.fine_bins, evidence)
        strengths.append(strength_of(folds.counts(own.fine_bins), design_effect, own.is_fixed))
    compared = _to_compare(columns, strengths, n_strongest, model)
    copies = near_copies(columns, [each.codes for each in all_bins], compared)

    reviews = {}
    alone = {}
    for (column, cells), own, strength, own_copies in zip(
        columns, all_bins, strengths, copies, strict=True
    ):
        copied = [columns[each].column.name for each in own_copies]
        review = ColumnReview(
            column=column.name,
            information_value=strength.information_value,
            auc=strength.auc,
            missing=float(np.average(np.isnan(cells), weights=table.weights)),
            special_codes=[column.show(code) for code in own.codes],
            bins=_listed_bins(own, table.labels, table.row_weights(), problem.stands_for),
            has_fixed_bins=own.is_fixed,
        )
        if copied:
            names = first_few(list(map(repr, copied)), MOST_NAMED_COPIES)
            review.notes.append(f"Near copy of {names}.")
        if periods:
            stability = stability_of(own, periods, strength.information_value, len(columns))
            review.periods = stability.periods
            review.stability_index = max(each.stability_index or 0.0 for each in stability.periods)
            review.notes += stability.notes
        reviews[column.name] = review
        alone[column.name] = Alone(strength, own.fine_bins, copied)
    for name, text in _roles_in_words(problem.roles, problem.left_out).items():
        reviews.setdefault(name, ColumnReview(column=name)).notes.append(text)
    return reviews, alone


def _to_compare(
    columns: list[ColumnCells], strengths: list[Strength], n_strongest: int, model: Model | None
) -> list[int]:
    """The positions of the strongest columns, and of those that the model uses."""
    names = [each.column.name for each in columns]
    ranked = sorted(range(len(names)), key=lambda n: (-strengths[n].information_value, names[n]))
    used = rules_by_column(model) if model else {}
    in_model = [position for position, name in enumerate(names) if name in used]
    return sorted({*ranked[:n_strongest], *in_model})


def _binned_columns(problem: Problem, policy: Policy) -> tuple[list[ColumnCells], list[Binned]]:
    schema = problem.table.schema
    policy = with_own_names(policy, schema, problem.not_features)
    constraints = constraints_of(policy, schema, has_tables=True)
    columns = []
    all_bins = []
    for index, column in enumerate(schema):
        if not column.is_part_of_rule:
            own = constraints.on(index)
            is_fixed = own.has_own_table or own.is_fixed
            columns.append(ColumnCells(column, problem.table.values[index]))
            all_bins.append(binned(columns[-1], own, is_fixed))
    protected = [each for each in problem.protected if each.column.kind != "ignored"]
    return [*columns, *protected], all_bins + [binned(each, FREE, False) for each in protected]


def _fold_numbers(splitter: Splitter) -> Ints:
    """[row]. They keep groups and copies together, but not rows that only look alike."""
    dealer = replace(splitter, times=None, together=splitter.copies)
    splits = dealer.repeated(FOLDS, 1, np.random.default_rng(0))
    numbers = np.zeros(len(splitter.labels), np.int64)
    for number, (_, held_out) in enumerate(splits):
        numbers[held_out] = number
    return numbers


def _listed_bins(own: Binned, labels: Ints, weights: Floats, stands_for: Floats) -> list[Bin]:
    """Those that have rows, or that the policy gave. Levels without an order come safest first."""
    n_bins = len(own.names)
    cells = labels * n_bins + own.bins
    rows = sums_by(cells, stands_for, 2 * n_bins).reshape(2, n_bins).round().astype(np.int64)
    weighted = sums_by(cells, weights, 2 * n_bins).reshape(2, n_bins)
    with np.errstate(invalid="ignore"):
        rates = weighted[1] / weighted.sum(axis=0)
    weights_of_evidence = plain_weights(weighted)

    order = np.arange(n_bins)
    n_listed = own.n_ordinary - 1  # before the pooled levels
    if not own.is_ordered:
        order[:n_listed] = np.argsort(rates[:n_listed], kind="stable")
    return [
        Bin(
            bin=own.names[index],
            rows=int(rows[:, index].sum()),
            positives=int(rows[1, index]),
            rate=none_if_nan(rates[index]),
            weight_of_evidence=none_if_nan(weights_of_evidence[index]),
            is_apart=index >= own.n_ordinary,
        )
        for index in order.tolist()
        if rows[:, index].any() or (own.is_fixed and index < n_listed)
    ]


def _roles_in_words(roles: RoleNames, left_out: tuple[str, ...]) -> dict[str, str]:
    """For each column that is left out."""
    words = dict.fromkeys(roles.identifiers, "An identifier: it names or counts the rows.")
    words |= dict.fromkeys(roles.protected, "Protected, so never learned from.")
    named = {
        roles.weight: "The weight of each row.",
        roles.group: "The group of each row, which sets the folds.",
        roles.follow_up: "How long each case was followed.",
        roles.time: "The time of each row, which sets the periods.",
    }
    return {name: words.get(name) or named.get(name) or "Ignored, or empty." for name in left_out}


def _add_uses(
    reviews: dict[str, ColumnReview],
    model: Model,
    problem: Problem,
    alone: dict[str, Alone],
    full: FullModel | None,
) -> None:
    places = rules_by_column(model)
    offered = {column.name for column in model.schema}
    no_candidates = _roles_in_words(problem.roles, problem.left_out)
    left_out = _roles_in_words(model.roles, model.left_out)
    unused = (alone.keys() & offered) - places.keys() - no_candidates.keys()
    reasons = Reasons(model, problem, alone, full) if unused else None
    for name, review in reviews.items():
        review.used = name in places
        if name in places:
            review.why = places[name]
        elif name in unused and not np.ptp(alone[name].bins):
            review.why = "No evidence: all rows have the same value."
        elif reasons and name in unused:
            review.why = reasons.of(name)
        else:
            review.why = (
                no_candidates.get(name)
                or left_out.get(name)
                or "Not in the model's training table."
            )


def _strongest_first(review: ColumnReview) -> tuple[bool, float, str]:
    return (
        review.information_value is None,
        -round(review.information_value or 0.0, 9),
        review.column,
    )
