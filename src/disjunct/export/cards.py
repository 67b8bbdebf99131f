"""A sum of points or a list of alerts, as one screen of text."""

import math
import textwrap
from dataclasses import dataclass
from itertools import permutations

import numpy as np

from disjunct._text import aligned, decimals_for, fine_percent, in_words, percent, with_interval
from disjunct.export.layout import Layout
from disjunct.metrics.shares import Share
from disjunct.rules.factors import Ramp
from disjunct.rules.formulas import SumOfPoints
from disjunct.rules.records import LineRecord, RuleRecord
from disjunct.rules.tables import PointsTable
from disjunct.rules.words import quoted

WIDTH = 92  # of the prose; it fits a terminal of 100 columns and a page of the manual
RAMP = (
    "A ramp gives none of its points where it starts, and evenly more up to all of them at its end."
)
SLOPE = "Where a line has two points, they change evenly from its low end to its high end."
ONE_LINE = "A row is on one line of each table. A missing value meets no comparison."
CHANCE = 0.05  # that two lines of one rate seem to differ
MOST_LADDER_STEPS = 11  # which fit one line
SUREST_STEP = 0.99  # beyond this probability, all steps would read alike


@dataclass(frozen=True, eq=False)
class CardLayout(Layout):
    """A table of the rules, whose last two columns are their trust and their conditions."""

    def after_fit(self) -> str:
        if not self.model.rules:
            return "The model has no rules: no column tells the classes apart.\n"
        return super().after_fit()

    def _card(self, header: list[str], rows: list[list[str]], below: list[str]) -> str:
        lines = [*textwrap.wrap(self.heading(), WIDTH), ""]
        lines += [*aligned([header, *rows], left=(len(header) - 2, len(header) - 1)), ""]
        lines += below
        lines += [*textwrap.wrap(" ".join(self.footnotes()), WIDTH), ""]
        return "\n".join(lines)

    def _source(self) -> str:
        if self.model.observed:
            return "were observed on the test rows"
        review = self.model.review
        if review and review.folds and review.folds.source.seen:
            return "are of rows that shaped the rules, and so flatter them"
        return "are estimates for new rows"

    def _overall(self) -> str:
        positive = quoted(self.model.target.positive)
        return f"Overall, {fine_percent(self.model.audited_base_rate())} of rows are {positive}."

    def _positive_rate(self, record: RuleRecord) -> str:
        return with_interval(*record.rate(self.model.target.positive))


@dataclass(frozen=True, eq=False)
class PointsLayout(CardLayout):
    formula: SumOfPoints

    def heading(self) -> str:
        return f"Scorecard for {self.event()}. {self.instruction()}"

    def instruction(self) -> str:
        parts = "lines" if self._tables() else "rules"
        if self.formula.risk_sign > 0:
            return f"Add up the points of the {parts} that hold."
        return (
            f"Start from {self.formula.start:g}, and add the points of the {parts} that hold. A "
            "higher total is safer."
        )

    def text(self, records: list[RuleRecord]) -> str:
        header = ["rule", "points", "rows", "positives", "seen", "estimate", "trust", "if"]
        tables = self.model.tables()
        rows = []
        for record in records:
            whole_rule = LineRecord.of_rule(record, self.model.target.positive)
            for index, line in enumerate(tables.get(record.rule, [whole_rule])):
                rows.append(
                    [
                        "" if index else str(record.rule),
                        line.points_text,
                        _count(line.rows),
                        _count(line.positives),
                        _share(line.observed),
                        with_interval(line.rate, line.rate_low, line.rate_high),
                        "" if index else record.trust,
                        line.conditions,
                    ]
                )
        ladder = self.ladder()
        totals = ["total", *(str(total) for total, _ in ladder)]
        probabilities = ["probability", *(fine_percent(share) for _, share in ladder)]
        return self._card(header, rows, [*aligned([totals, probabilities], left=[0]), ""])

    def footnotes(self) -> list[str]:
        threshold = self.model.threshold or 0.5
        cut = self.formula.first_flagged_total(threshold)
        side = "more" if self.formula.risk_sign > 0 else "less"
        notes = [f"The probability is {self._probability()}."]
        if self.model.amount_threshold is None:
            above = fine_percent(threshold)
            notes.append(f"A row is flagged at a total of {cut:g} or {side} (above {above}).")
        if any(isinstance(factor, Ramp) for factor in self.formula.factors):
            notes.append(RAMP)
        if any(table.has_slopes for table in self._tables().values()):
            notes.append(SLOPE)
        if self._tables():
            notes.append(ONE_LINE)
        notes.append(
            "Rows, positives and the rate seen are those of training. "
            f"The rates beside them {self._source()}, with 95% intervals. {self._overall()}"
        )
        notes += self._points_against_rates()
        return notes + super().footnotes()

    def ladder(self) -> list[tuple[int, float]]:
        """Round totals over all that the training rows had, and on both sides of the cut."""
        lowest, highest = self.formula.total_range()
        own_threshold = self.model.threshold or 0.5
        # Each threshold but the first and the last lies between two totals that some rows had.
        thresholds = [*self.model.cuts().thresholds[1:-1], own_threshold]
        riskiest = min(max(thresholds), SUREST_STEP)
        riskiest = max(riskiest, own_threshold)
        ends = [self.formula.total_at(each) for each in (min(thresholds), riskiest)]
        low, high = np.clip(sorted(ends), lowest, highest)
        if len(thresholds) < MOST_LADDER_STEPS:  # so few totals that the outer two may lie far out
            low, high = lowest, highest
        step = _round_step((high - low) / (MOST_LADDER_STEPS - 1))
        steps = np.arange(math.floor(low / step), math.ceil(high / step) + 1)
        totals = np.unique((steps * step).clip(int(lowest), int(highest)))
        probabilities = self.formula.probability(1.0 * totals)
        return list(zip(totals.tolist(), probabilities.tolist(), strict=True))

    def comments(self) -> list[str]:
        return [factor.comment() for factor in self.formula.factors]

    def _tables(self) -> dict[int, PointsTable]:
        numbered = enumerate(self.formula.factors, start=1)
        return {number: each for number, each in numbered if isinstance(each, PointsTable)}

    def _probability(self) -> str:
        if scale := self.model.policy.scale:
            return f"1 / (1 + {scale.odds:g} x 2^((total - {scale.points:g}) / {scale.double:g}))"
        even_odds = -self.formula.base + 0.0  # + 0.0 turns -0 to 0
        return f"1 / (1 + 2^(({even_odds:g} - total) / {self.formula.double:g}))"

    def _points_against_rates(self) -> list[str]:
        """A reader who sees more points beside a lower rate will ask why."""
        tables = self.model.tables()
        sign = self.formula.risk_sign
        all_rows = self.model.baseline.rows if self.model.baseline else 0
        base_rate = self.model.audited_base_rate()
        anyone = LineRecord("", (0.0, 0.0), all_rows, base_rate, None, None)
        numbers = []
        for record in self.model.records():
            whole_rule = LineRecord.of_rule(record, self.model.target.positive)
            if _runs_against_rates(tables.get(record.rule, [whole_rule, anyone]), sign):
                numbers.append(str(record.rule))
        if not numbers:
            return []
        rules = "rule" if len(numbers) == 1 else "rules"
        way = "lower" if sign > 0 else "higher"
        return [
            f"In {rules} {in_words(numbers)}, a line has more points than another but a {way} "
            "rate: points compare rows that are alike in the other rules, and rates do not."
        ]


@dataclass(frozen=True, eq=False)
class AlertsLayout(CardLayout):
    def heading(self) -> str:
        return f"Alerts for {self.event()}. Flag a row if any rule holds."

    def text(self, records: list[RuleRecord]) -> str:
        header = ["rule", "rows", "precision", "recall", "lift", "total prec.", "total recall"]
        shows_only = self._has_users_rules()
        if shows_only:
            header += ["only rows", "only pos."]
        rows = []
        for record in records:
            row = [
                str(record.rule),
                f"{record.real_rows:,.0f}",
                self._positive_rate(record),
                _share(record.recall),
                "-" if record.lift is None else f"{record.lift:.1f}",
                _share(record.cumulative_precision),
                _share(record.cumulative_recall),
            ]
            if shows_only:
                row += [f"{record.only_rows:,}", f"{record.only_positives:,}"]
            rows.append([*row, record.trust, record.conditions])
        return self._card([*header, "trust", "if"], rows, [])

    def footnotes(self) -> list[str]:
        notes = [
            f"The figures {self._source()}, with 95% intervals; rows counts training rows. "
            f"{self._overall()}",
            "The totals are those of a rule and all before it.",
        ]
        if self._has_users_rules():
            notes.append("Under only are the training rows and positives that no other rule flags.")
        return notes + super().footnotes()

    def _has_users_rules(self) -> bool:
        """A model from an earlier release has not counted what each of them alone catches."""
        is_users = self.model.spec is not None and self.model.spec.rules is not None
        return is_users and self.model.rule_facts()[0].only_rows is not None

    def decision(self) -> str:
        return ""


def _count(count: float | None) -> str:
    return "-" if count is None else f"{count:,.0f}"


def _share(share: float | None) -> str:
    return "-" if share is None else f"{percent(share, decimals_for(share))}%"


def _round_step(least: float) -> int:
    """The first of 1, 2, 5, 10, 20, 25, 50, 100 and so on that is at least this."""
    unit = 10 ** math.floor(math.log10(max(1, least)))
    steps = [each * unit for each in (1, 2, 2.5, 5, 10)]
    return int(next(step for step in steps if step >= least and step % 1 == 0))


def _runs_against_rates(lines: list[LineRecord], risk_sign: int) -> bool:
    """Whether one line counts as riskier than another, though its rate is shown to be lower."""
    for first, second in permutations(lines, 2):
        leads = [risk_sign * (ours - theirs) for ours in first.points for theirs in second.points]
        is_riskier = min(leads) >= 0 and first.points != second.points
        ours, theirs = _seen(first), _seen(second)
        if ours is None or theirs is None or not is_riskier:
            continue
        if ours.value < theirs.value and ours.differs_from(theirs, 1, CHANCE):
            return True
    return False


def _seen(line: LineRecord) -> Share | None:
    """A card from an earlier release has only its estimates."""
    rate = line.rate if line.observed is None else line.observed
    return Share(rate, line.rows) if rate is not None and line.rows else None
