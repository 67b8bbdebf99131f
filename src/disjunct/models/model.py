"""A finished model of any kind: all that is needed to predict, explain, export and be saved."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import ClassVar, NamedTuple, NotRequired, Self, TypedDict

import numpy as np
import polars as pl
from msgspec import Struct, structs

from disjunct._arrays import Flags, Floats, Ints, none_if_nan
from disjunct._files import Json
from disjunct.assess.records import FlagMeans
from disjunct.errors import DisjunctError, unknown
from disjunct.expressions.sources import Sources
from disjunct.metrics.cuts import Cuts
from disjunct.metrics.evidence import WeightedRows
from disjunct.models.amounts import AmountCut
from disjunct.models.baseline import Baseline, RowEvidence
from disjunct.models.changes import Refresh
from disjunct.models.saved_review import Review
from disjunct.models.spec import FitSpec
from disjunct.policy.records import NO_POLICY, Policy
from disjunct.rules.conditions import Rule, columns_of
from disjunct.rules.formulas import Formula
from disjunct.rules.reasons import Reasons
from disjunct.rules.records import LineRecord, OutlineNode, RuleRecord
from disjunct.rules.trust import TRUST_WORDS, UNPROVEN, Audit
from disjunct.rules.where import Where
from disjunct.rules.words import Words
from disjunct.table.cell_options import CellOptions
from disjunct.table.roles import RoleNames
from disjunct.table.schema import Schema, level_text
from disjunct.table.shares import as_share
from disjunct.table.target import Target

AVERAGE_ROW = "average"
REFERENCES = (AVERAGE_ROW, "cutoff")

Label = str | int | float | bool


class Predictions(NamedTuple):
    probabilities: Floats  # [row, class]
    classes: Ints
    rules: Ints  # the number of each row's rule, or 0 for none
    trust: Ints
    size: Floats  # of each row's disjunct
    real_size: Floats


class Members(NamedTuple):
    """Every pair of a rule and a row that the rule's figures speak of."""

    rules: Ints  # indices, from 0
    rows: Ints
    says_positive: Flags  # what the model claims of that row, under that rule


class WordedReasons(NamedTuple):
    """A column for each row's strongest reason, one for its next, and so on."""

    texts: list[pl.Series]
    codes: list[pl.Series]  # the policy's; a kind that takes no policy has none


class RuleFacts(NamedTuple):
    """What a kind of model knows of one rule, beside its audit. See `RuleRecord`."""

    label: int  # the index of the class that it speaks for
    class_rate: float  # that class's share of all rows
    share: float  # the rule's share of all rows
    probability: float | None
    size: float
    real_size: float
    real_rows: float
    synthetic_share: float = 0.0
    points: int | None = None
    cumulative_precision: float | None = None
    cumulative_recall: float | None = None
    factor: str | None = None
    only_rows: int | None = None
    only_positives: int | None = None


class Recency(Struct):
    """What a model says of its figures, where rates changed over its training period."""

    since: float  # the time from which the rows decide
    source: str  # that, in words
    faded: list[str]  # a sentence for each rule that weakened or stopped working


class TrainingFacts(NamedTuple):
    rows: int
    evidence: RowEvidence
    base_rate: float
    rule_shares: list[float]


class CommonFields(TypedDict):
    """The fields of `Model` that a learner or a saved file passes on without looking at them."""

    schema: Schema
    classes: tuple[Label, ...]
    target: Target
    spec: FitSpec | None
    roles: RoleNames
    left_out: tuple[str, ...]
    settings: NotRequired[Json]
    by_name: NotRequired[bool]
    from_pandas: NotRequired[bool]
    inputs: NotRequired[tuple[str, ...]]
    baseline: NotRequired[Baseline | None]
    observed: NotRequired[bool]
    review: NotRequired[Review | None]
    recency: NotRequired[Recency | None]
    amount: NotRequired[AmountCut | None]
    refresh: NotRequired[Refresh | None]
    reading: CellOptions


@dataclass(frozen=True, eq=False, kw_only=True)
class Model(ABC):
    """Without a spec and a threshold, this is plain C4.5, which predicts the likeliest class."""

    schema: Schema
    classes: tuple[Label, ...]  # in the order of the probabilities
    target: Target
    audit: Audit
    spec: FitSpec | None = None
    threshold: float | None = None
    amount: AmountCut | None = None
    roles: RoleNames = field(default_factory=RoleNames)
    settings: Json = field(default_factory=dict)  # the classifier's parameters, if from Python
    by_name: bool = True  # whether its columns had names
    from_pandas: bool = False  # whether X was, when it was saved from Python
    inputs: tuple[str, ...] = ()  # the columns of X, if it was fitted in Python
    left_out: tuple[str, ...] = ()  # the training columns that it was not given
    baseline: Baseline | None = None
    recency: Recency | None = None
    reading: CellOptions = field(default_factory=CellOptions)
    review: Review | None = None
    observed: bool = False  # whether the audit's figures were seen on test rows
    refresh: Refresh | None = None  # how it came from an earlier model, if it did
    reads_all: bool = False  # whether new rows are read whole, to be learned from; never saved

    kind: ClassVar[str]  # its name in `KINDS`
    # What to report first about its result, by the names of a promise's fields.
    headline_measures: ClassVar[tuple[str, ...]] = ("auc", "precision", "recall")

    @property
    @abstractmethod
    def rules(self) -> Sequence[Rule]:
        """For each rule, the conditions that its figures speak of."""

    @abstractmethod
    def formula(self) -> Formula:
        """How the rules make a probability. Every export is written from this."""

    @abstractmethod
    def rule_facts(self) -> list[RuleFacts]: ...

    @abstractmethod
    def probabilities(self, values: Floats) -> Floats:
        """[row, class], from `values[column, row]`."""

    @abstractmethod
    def predict(self, values: Floats) -> Predictions: ...

    @abstractmethod
    def reasons(self, values: Floats, predictions: Predictions, count: int) -> WordedReasons:
        """Up to `count` for each row. Every one is true of its row."""

    @abstractmethod
    def used_columns(self) -> set[int]: ...

    @abstractmethod
    def members(self, values: Floats, predictions: Predictions) -> Members: ...

    @abstractmethod
    def tested_on(self, values: Floats, rows: WeightedRows) -> Self:
        """The same model, its rules judged on rows that it never saw."""

    def unproven(self) -> Self:
        """The same model, where the rows that judged its rules had also shaped them."""
        trust = np.full_like(self.audit.trust, UNPROVEN)
        return replace(self, audit=self.audit._replace(trust=trust))

    @property
    def treatment(self) -> str | None:
        return self.spec.treatment if self.spec else None

    @property
    def policy(self) -> Policy:
        return self.spec.policy if self.spec and self.spec.policy else NO_POLICY

    @property
    def n_given(self) -> int:
        """Its first rules, which are the user's own."""
        return 0

    @property
    def flag_means(self) -> FlagMeans | None:
        return self.spec.settled_flag_means if self.spec else None

    @property
    def class_names(self) -> list[str]:
        return [level_text(label) for label in self.classes]

    @property
    def positive(self) -> int:
        """The index of the positive class."""
        return self.class_names.index(self.target.positive)

    @cached_property
    def sources(self) -> Sources:
        needed = self.needed_columns()
        if self.reads_all:
            needed |= {index for index, column in enumerate(self.schema) if column.expression}
        return Sources(self.schema, needed)

    def needed_columns(self) -> set[int]:
        """Those of its rules, and any amount."""
        return self.used_columns() | ({self.amount.column} if self.amount else set())

    def watched_columns(self) -> set[int]:
        """Those that it needs, and the features that they are derived from."""
        needed = self.needed_columns()
        inputs = {name for each in needed for name in self.schema[each].source_names}
        return needed | {index for index, each in enumerate(self.schema) if each.name in inputs}

    def found_columns(self) -> dict[str, str]:
        """The SQL of each derived column in use that the user did not write, by its name."""
        found = {}
        for position, expression in self.sources.derived.items():
            name = self.schema[position].name
            if not expression.in_rule and name not in self.policy.derived:
                found[name] = expression.sql
        return found

    def input_names(self) -> list[str]:
        """The columns that it reads from a table, where the table has them."""
        return list(self.sources.positions)

    def decide(self, probabilities: Floats) -> Ints:
        """[row]: the index of its predicted class."""
        if self.threshold is None:
            return np.asarray(probabilities.argmax(axis=1))
        is_positive = probabilities[:, self.positive] > self.threshold
        return np.where(is_positive, self.positive, 1 - self.positive)

    @property
    def amount_threshold(self) -> float | None:
        """The expected amount above which it flags a row, if that is how it decides."""
        return self.amount.threshold if self.amount else None

    def queue(self, values: Floats, probabilities: Floats) -> Floats:
        """[row]: what to review the rows by, highest first. `probabilities` are [row, class]."""
        positive = probabilities[:, self.positive]
        return positive * self.amount.amounts(values) if self.amount else positive

    def decide_rows(self, values: Floats, probabilities: Floats) -> Ints:
        """The same as `decide`, unless it flags by the rows' expected amounts."""
        if self.amount_threshold is None:
            return self.decide(probabilities)
        is_flagged = self.queue(values, probabilities) > self.amount_threshold
        return np.where(is_flagged, self.positive, 1 - self.positive)

    def predict_as(self, values: Floats, is_flagged: Flags) -> Predictions:
        """As `predict`, for rows whose classes something else has decided."""
        classes = np.where(is_flagged, self.positive, 1 - self.positive)
        return self.predict(values)._replace(classes=classes)

    def classify(self, values: Floats) -> Ints:
        return self.decide_rows(values, self.probabilities(values))

    def queue_cuts(self) -> Cuts:
        """The share of new rows to expect above each place in the queue."""
        return self.amount.cuts() if self.amount else self.cuts()

    def cuts(self) -> Cuts:
        """The share of new rows to expect above each probability."""
        assert self.baseline is not None
        return Cuts(np.array(self.baseline.thresholds), np.array(self.baseline.flagged))

    def training_facts(self) -> TrainingFacts:
        assert self.baseline is not None
        baseline = self.baseline
        evidence = baseline.evidence or RowEvidence.unweighted(baseline.rows, baseline.base_rate)
        return TrainingFacts(baseline.rows, evidence, baseline.base_rate, baseline.rule_shares)

    def audited_base_rate(self) -> float:
        """The positive share of the rows that the rules' figures are from."""
        return self.training_facts().base_rate

    def at(self, threshold: object = None, budget: object = None) -> Self:
        """The same model, deciding at another threshold or for a share of the rows."""
        if threshold is None and budget is None:
            return self
        if threshold is not None and budget is not None:
            raise DisjunctError("A budget sets the threshold.", "Give {threshold} or {budget}.")
        if len(self.classes) != 2:
            raise DisjunctError("A threshold or a budget needs a model of two classes.")
        share = as_share("budget", budget)
        if share and self.amount:
            threshold = self.amount.cuts().threshold_for(share)
            return replace(self, amount=structs.replace(self.amount, threshold=threshold))
        if share:
            threshold = self.cuts().threshold_for(share)
        model = self._with_threshold(as_share("threshold", threshold, closed=True))
        if self.amount is None:
            return model
        # The probability now decides, and not the expected amount.
        return replace(model, amount=structs.replace(self.amount, threshold=None))

    def with_reasons_from(self, reference: str) -> Self:
        """The same model, its reasons measured from one of `REFERENCES`."""
        if reference not in REFERENCES:
            raise unknown("reference for reasons", reference, REFERENCES)
        if reference == AVERAGE_ROW:
            return self
        if self.amount_threshold is not None:
            raise DisjunctError(
                "This model flags by expected amount, so no one total of points is its cut.",
                "Leave out {reasons_from}.",
            )
        return self._with_reasons_from_cut()

    def reasons_by_column(self) -> Reasons | None:
        """How it finds its reasons, if they are points lost against a reference."""
        return None

    def rule_texts(self) -> list[str]:
        words = Words(self.schema)
        return [words.rule(rule) for rule in self.rules]

    def rule_codes(self) -> list[str | None]:
        """For each rule, the policy's reason codes of its columns."""
        by_column = [str(self.policy.on(column.name).code) for column in self.schema]
        codes = []
        for rule in self.rules:
            own = dict.fromkeys(by_column[column] for column in sorted(columns_of([rule])))
            codes.append(" ".join(filter(None, own)) or None)
        return codes

    def records(self) -> list[RuleRecord]:
        """All that is known of each rule, as the rules' CSV has it."""
        where = Where(self.schema)
        class_names = self.class_names
        described = zip(self.rules, self.rule_texts(), self.rule_facts(), strict=True)
        records = []
        for index, (rule, text, facts) in enumerate(described):
            precision = self.audit.precision[index]
            lift = precision / facts.class_rate if facts.class_rate else np.nan
            records.append(
                RuleRecord(
                    rule=index + 1,
                    conditions=text,
                    label=class_names[facts.label],
                    probability=facts.probability,
                    size=facts.size,
                    real_size=facts.real_size,
                    real_rows=facts.real_rows,
                    synthetic_share=facts.synthetic_share,
                    stability=none_if_nan(self.audit.stability[index]),
                    precision=none_if_nan(precision),
                    precision_low=none_if_nan(self.audit.precision_low[index]),
                    precision_high=none_if_nan(self.audit.precision_high[index]),
                    trust=TRUST_WORDS[self.audit.trust[index]],
                    where=where.rule(rule),
                    points=facts.points,
                    recall=none_if_nan(np.minimum(1, lift * facts.share)),
                    lift=none_if_nan(lift),
                    cumulative_precision=facts.cumulative_precision,
                    cumulative_recall=facts.cumulative_recall,
                    factor=facts.factor,
                    only_rows=facts.only_rows,
                    only_positives=facts.only_positives,
                )
            )
        return records

    def tables(self) -> dict[int, list[LineRecord]]:
        """The lines of each rule that is a table of points, by its number."""
        return {}

    def rows_of_lines(self, values: Floats) -> Flags:
        """[line, row]: for the lines of all of the `tables`, in their order."""
        return np.empty((0, values.shape[1]), np.bool_)

    def outline(self) -> list[OutlineNode]:
        """The tree that the rules form; empty if they form none."""
        return []

    def _with_threshold(self, threshold: float | None) -> Self:
        return replace(self, threshold=threshold)

    def _with_reasons_from_cut(self) -> Self:
        raise DisjunctError(
            "The reasons of this model are rules that hold, and not points lost against other "
            "rows. That takes a scorecard, fitted by this release.",
            "Leave out {reasons_from}.",
        )
