"""The factors that the user gives a card, in a rules file or in the policy."""

from typing import NamedTuple

import numpy as np
from msgspec.structs import replace

from disjunct.errors import DisjunctError
from disjunct.models.derived import parser_for
from disjunct.models.scorecard.points import Origin, Unfitted
from disjunct.models.spec import FitSpec
from disjunct.policy.binding import with_implied
from disjunct.policy.constraints import LEARNED, Constraints
from disjunct.policy.fixed_tables import FixedTable
from disjunct.policy.own_rules import required_sign
from disjunct.policy.places import at, column_place, rule_place
from disjunct.policy.records import NO_POLICY, Policy, RulePolicy
from disjunct.rules.conditions import Rule
from disjunct.rules.factors import Factor, Flat, Ramp, ramp_of
from disjunct.table.problem import Problem
from disjunct.table.schema import Schema
from disjunct.table.table import Table


class Given(NamedTuple):
    """Some points are an average row's, so `on` finishes the factors for each set of rows."""

    tables: tuple[FixedTable, ...] = ()
    others: tuple[Unfitted, ...] = ()

    @property
    def n_factors(self) -> int:
        return len(self.tables) + len(self.others)

    @property
    def rules(self) -> list[Rule]:
        return [each.factor.rule for each in self.others]

    @property
    def fixes_any_points(self) -> bool:
        return bool(self.tables) or any(each.is_fixed for each in self.others)

    @property
    def fixes_all_points(self) -> bool:
        return all(each.is_fixed for each in self.others)

    def on(self, rows: Table) -> list[Unfitted]:
        tables = [Unfitted(each.on(rows), Origin.POLICY, is_fixed=True) for each in self.tables]
        others = [
            each._replace(factor=_with_gaps_filled(each.factor, rows)) for each in self.others
        ]
        return [*tables, *others]


NOTHING_GIVEN = Given()


def given_factors(spec: FitSpec, problem: Problem, constraints: Constraints) -> Given:
    policy = spec.policy or NO_POLICY
    schema = problem.table.schema
    risk_sign = -1 if policy.scale else 1
    others = [
        _checked(factor, Origin.RULES_FILE, constraints, schema)
        for factor in _from_rules_file(spec, problem)
    ]
    for index, own in enumerate(policy.rules):
        with at(rule_place(index)):
            factor = _from_policy(own, problem)
            stated = int(np.sign(risk_sign * factor.points))
            unfitted = _checked(factor, Origin.POLICY, constraints, schema, stated)
            others.append(unfitted._replace(is_fixed=own.points is not None))
    if any(each.factor.has_slopes for each in others) and not _allows_slopes(policy):
        raise DisjunctError(
            "A ramp in the rules clashes with the flat bands that the policy asks for under "
            "[card]. Remove one."
        )

    tables = []
    implied, _ = with_implied(policy, schema)
    for column, bound in constraints.pairs:
        if bound.is_fixed:
            name = schema[column].name
            demands = implied.on(name)
            tables.append(FixedTable(column, demands, bound.bands, bound.special or (), risk_sign))
            with at(column_place(name)):
                tables[-1].check(problem.table)
    return Given(tuple(tables), tuple(others))


def _allows_slopes(policy: Policy) -> bool:
    return policy.card.shape == "slopes" and policy.card.max_points is None


def _from_rules_file(spec: FitSpec, problem: Problem) -> tuple[Factor, ...]:
    if spec.rules is None:
        return ()
    from disjunct.rules.rules_file import parse_factors  # sqlglot is slow to import

    return parse_factors(spec.rules, parser_for(problem), bool(spec.ramps))


def _from_policy(own: RulePolicy, problem: Problem) -> Factor:
    rules = parser_for(problem).line(own.where)
    if len(rules) != 1:
        raise DisjunctError("The key where takes one SQL condition, such as age < 30.")
    points = float(own.points or 0)
    if own.ramp_to is None:
        return Flat(rules[0], points)
    ramp = replace(ramp_of(rules[0], own.ramp_to), points=points)
    if own.missing is None:
        return ramp
    return replace(ramp, missing_activation=abs(own.missing / points))


def _checked(
    factor: Factor, origin: Origin, constraints: Constraints, schema: Schema, stated_sign: int = 0
) -> Unfitted:
    if (
        isinstance(factor, Ramp)
        and not factor.within
        and constraints.on(factor.column).gaps != LEARNED
    ):
        raise DisjunctError(
            f"A ramp on {schema[factor.column].name!r} clashes with the policy's missing for that "
            "column. Write it as the column's cuts and points."
        )
    sign = required_sign(factor.rule, constraints, schema, stated_sign)
    return Unfitted(factor, origin, sign)


def _with_gaps_filled(factor: Factor, rows: Table) -> Factor:
    """On a ramp that the user wrote with `OR ... IS NULL`, a missing value counts as average."""
    if not isinstance(factor, Ramp) or not np.isnan(factor.missing_activation):
        return factor
    activations = replace(factor, within=()).activations(rows.values)
    known = activations[~np.isnan(activations)]
    return replace(factor, missing_activation=float(known.mean()) if len(known) else 0.0)
