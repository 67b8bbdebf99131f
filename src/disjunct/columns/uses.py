"""Whether a model uses each column and, if not, why."""

from collections.abc import Mapping
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from disjunct._arrays import Floats, Ints
from disjunct._text import in_words, percent
from disjunct.additive.full_model import fit_full_model
from disjunct.additive.model import FullModel
from disjunct.additive.sample import MOST_COLUMNS, Sample
from disjunct.additive.sizes import FOR_ALERTS
from disjunct.columns.additions import Addition, additions_to
from disjunct.columns.strength import Strength
from disjunct.models.contributions import QUICK_CONDITIONS
from disjunct.models.model import Model
from disjunct.models.scorecard.learner import ScorecardLearner
from disjunct.models.spec import CARD_RULES
from disjunct.models.training import Weighing, as_sample
from disjunct.policy.binding import constraints_of
from disjunct.policy.constraints import Constraints
from disjunct.rules.conditions import columns_of
from disjunct.table.problem import Problem

MOST_NAMED_RULES = 6
ALPHA = 0.01  # stricter than usual, since a table has dozens of columns
# Columns say the same as another if they explain this share of its link with the outcome.
SAME_SHARE = 0.5
LEAST_SHARE = 0.15  # that a column must explain to be named
MOST_NAMED = 3
LEAST_GAIN = 0.0005  # of AUC; less would print as 0.0 points


class Alone(NamedTuple):
    """What is known of a candidate by itself."""

    strength: Strength
    bins: Ints  # [row]: its place among the strength's weights
    copies: list[str]


def rules_by_column(model: Model) -> dict[str, str]:
    """Where the model uses each column that it does, in words."""
    numbers: dict[str, list[int]] = {}
    through: dict[str, str] = {}
    for number, rule in enumerate(model.rules, 1):
        for column in (model.schema[each] for each in sorted(columns_of([rule]))):
            for name in dict.fromkeys([column.name, *column.source_names]):
                numbers.setdefault(name, []).append(number)
                if name != column.name and not column.is_part_of_rule:
                    through.setdefault(name, column.name)
    direct = {model.schema[each].name for each in model.used_columns()}

    places = {model.roles.amount: "It is the amount at stake."} if model.roles.amount else {}
    for name, own in numbers.items():
        listed = list(map(str, dict.fromkeys(own)))
        where = f"rule{'s' if len(listed) > 1 else ''} {in_words(listed)}"
        if len(listed) > MOST_NAMED_RULES:
            where = f"{len(listed):,} rules"
        is_indirect = name in through and name not in direct
        places[name] = f"In {where}, through {through[name]!r}." if is_indirect else f"In {where}."
    return places


class Reasons:
    """Why a model has no rule on some of a problem's candidates, as these rows bear it out."""

    def __init__(
        self, model: Model, problem: Problem, alone: Mapping[str, Alone], full: FullModel | None
    ) -> None:
        self.model = model
        self.alone = alone
        self.has_groups = problem.splitter.groups is not None
        self.names = [column.name for column in problem.table.schema]
        self.position_of = {name: position for position, name in enumerate(self.names)}
        read = [model.schema[each] for each in model.used_columns()]
        used = {column.name for column in read}
        used |= {name for each in read if each.is_part_of_rule for name in each.source_names}
        self.used = sorted(used & alone.keys() & set(self.names))
        self.full = full or _full_model(model, problem)
        positions = [self.position_of[name] for name in self.used]
        most_rules = model.spec.most_rules if _is_card(model) and model.spec else CARD_RULES
        self.additions = additions_to(self.full, positions, most_rules)

    def of(self, name: str) -> str:
        column = self.position_of[name]
        own = [each for each in self.additions if column in each.columns]
        alone = self.alone[name]
        if self.has_groups and alone.strength.p_value >= ALPHA:
            own = []  # the full model counts rows, and so can learn the groups by heart
        if self.model.refresh and name in self.model.refresh.unstable:
            return "Its rule did not last from one period to the next, so a refresh retired it."
        if self.full.sample.constraints.on(column).is_left_off:
            return "A rule on it could break the policy's direction for a column derived from it."
        if own and own[0].worth >= 0:
            return self._what_it_adds(own[0], name)
        if any(each.free_worth >= 0 for each in own):
            return self._against_policy(column)
        if copied := [each for each in alone.copies if each in self.used]:
            return f"Says the same as {copied[0]!r}."
        if (p_value := alone.strength.p_value) >= ALPHA:
            return f"No evidence: chance could part its bins as far (p = {p_value:.2f})."
        if same := self._said_by(name):
            together = " together" if len(same) > 1 else ""
            return f"Says the same as {in_words([repr(each) for each in same])}{together}."
        if column not in self.full.sample.columns:
            return f"Not among the {MOST_COLUMNS} strongest columns, which a card is made from."
        return f"Too weak for a rule: it would add {_gain_text(own[0].auc_gain if own else 0.0)}."

    def _what_it_adds(self, addition: Addition, name: str) -> str:
        gain = _gain_text(addition.auc_gain)
        others = sorted(
            repr(self.names[each]) for each in addition.columns if self.names[each] != name
        )
        rule = f"rule, with {in_words(others)}," if others else "rule,"
        if not _is_card(self.model):
            return f"Would add {gain} to the model's columns, if they were made a scorecard."
        if addition is self.additions[0]:
            return f"Would be the next {rule} and add {gain}."
        return f"Would be a later {rule} and add {gain}."

    def _against_policy(self, column: int) -> str:
        direction = self.full.sample.constraints.on(column).direction
        if not direction:
            return "Its effect is one that the policy does not allow."
        wanted, found = ("up", "falls") if direction > 0 else ("down", "rises")
        return f'Against its direction: the policy says "{wanted}", but the risk {found} along it.'

    def _said_by(self, name: str) -> list[str]:
        """The few used columns that explain most of its link with the outcome, if some do."""
        own = self._scores(name)
        targets = self.full.probabilities * np.sqrt(self.full.sample.weights)
        link = own @ targets
        others = {each: self._scores(each) for each in self.used}
        named: list[str] = []
        while link < 0 and others and len(named) < MOST_NAMED:  # a higher weight is safer
            shares = {key: _part_along(own, each) @ targets / link for key, each in others.items()}
            best = max(shares, key=shares.__getitem__)
            if shares[best] < LEAST_SHARE:
                break
            named.append(best)
            taken = others.pop(best)
            own = own - _part_along(own, taken)
            others = {key: each - _part_along(each, taken) for key, each in others.items()}
        return named if named and 1 - own @ targets / link >= SAME_SHARE else []

    def _scores(self, name: str) -> Floats:
        """[row of the sample]: its weight of evidence, centred, and scaled by its own weight."""
        sample = self.full.sample
        alone = self.alone[name]
        scores = alone.strength.weights[alone.bins[sample.rows]]
        centred = scores - np.average(scores, weights=sample.weights)
        return np.asarray(centred * np.sqrt(sample.weights))


def _is_card(model: Model) -> bool:
    return model.kind == "scorecard"


def _full_model(model: Model, problem: Problem) -> FullModel:
    """For a card, the one that its own fit would have. Any other model gets a quick one."""
    table = problem.table
    # A column that the model was never offered could not have taken another's place.
    offered = {column.name for column in model.schema}
    is_offered = np.array([column.name in offered for column in table.schema])
    if not is_offered.all():
        table = replace(table, values=np.where(is_offered[:, None], table.values, np.nan))
    table = as_sample(table, Weighing.of(table, problem.splitter).by_case)
    constraints = _constraints(model, problem)
    if not _is_card(model) or model.spec is None:
        return fit_full_model(Sample(table, FOR_ALERTS, constraints), QUICK_CONDITIONS)
    learner = ScorecardLearner(model.spec)
    return fit_full_model(Sample(table, learner.sample_size, constraints), learner.depth)


def _constraints(model: Model, problem: Problem) -> Constraints:
    """A column whose points the policy fixes is learned here like any other."""
    given = constraints_of(model.policy, problem.table.schema, has_tables=True)
    pairs = []
    for column, own in given.pairs:
        pairs.append((column, own._replace(is_fixed=False, bands=()) if own.is_fixed else own))
    return replace(given, pairs=tuple(pairs))


def _part_along(vector: Floats, other: Floats) -> Floats:
    return np.asarray(other * (vector @ other) / max(float(other @ other), 1e-12))


def _gain_text(gain: float) -> str:
    if gain < LEAST_GAIN:
        return "under 0.1 points of AUC"
    return f"about {percent(gain)} points of AUC"
