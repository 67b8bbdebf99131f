"""Notice a broken feed as its rows go by: a column in use that is blank, stuck or in other units.

The bars are far above those of `evaluate`, since rows to be scored are seldom a fair sample.
"""

from itertools import pairwise

import numpy as np

from disjunct._arrays import Floats, Ints, sums_by
from disjunct._text import fine_percent
from disjunct.assess import limits
from disjunct.errors import Note, listing
from disjunct.metrics.shares import Share
from disjunct.models.baseline import ColumnSummary
from disjunct.models.model import Model
from disjunct.table.schema import Column, number_text

LEAST_ROWS = 3  # one or two odd rows are just odd rows
PROBED_ROWS = 4_000  # of each batch; what is broken shows in far fewer
ALPHA = 0.002  # that unchanged rows get a warning about any column
ASSUMED_GAPS = 0.3  # where the model has no summary: generous, so that a few rows raise no alarm
# Values are "far smaller" if, of this many or more, hardly any reach a tenth of a size that was
# common in training. Percentages that became fractions show like that.
LEAST_ROWS_FOR_SCALE = 20
COMMON_SHARE = 0.08  # just under a decile, which the summary's rounding can shave
HARDLY_ANY = 0.01


class InputChecks:
    """Sees a table's values batch by batch."""

    def __init__(self, model: Model) -> None:
        sources = model.sources
        read = model.watched_columns() - (sources.texts - sources.encoded)
        summaries = model.baseline.columns if model.baseline else [None] * len(model.schema)
        self._tallies = {each: _Tally(model.schema[each], summaries[each]) for each in sorted(read)}
        self._independent_share = independent_share(model)
        self._n_rows = 0

    def see(self, values: Floats) -> None:
        n_rows = values.shape[1]
        self._n_rows += n_rows
        rows: slice | Ints = slice(None)
        if n_rows > PROBED_ROWS:  # at random, since a table may repeat itself every so many rows
            rows = np.random.default_rng(0).integers(n_rows, size=PROBED_ROWS)
        for column, tally in self._tallies.items():
            tally.add(values[column], values[column, rows])

    def warnings(self) -> list[Note]:
        if self._n_rows < LEAST_ROWS:
            return []
        n_rows = max(1.0, min(self._n_rows, PROBED_ROWS) * self._independent_share)
        faults = {}
        for tally in self._tallies.values():
            if fault := tally.fault(n_rows, ALPHA / len(self._tallies)):
                faults[tally.column] = fault
        names = {column.name for column in faults}
        notes = []
        for column, fault in faults.items():
            if column.expression is None:
                notes.append(Note(f"Column {column.name!r}{fault}", kind="warning"))
            elif not names & set(column.source_names):  # which would have told of it already
                text = f"Column {column.name!r} (of {listing(column.source_names)}){fault}"
                notes.append(Note(text, kind="warning"))
        return notes


def feed_warnings(model: Model, values: Floats) -> list[Note]:
    """Of a table that comes in one piece."""
    if values.shape[1] < LEAST_ROWS:
        return []
    checks = InputChecks(model)
    checks.see(values)
    return checks.warnings()


def independent_share(model: Model) -> float:
    """The part of an independent row that one is worth, if they come in groups as in training."""
    if model.baseline is None or model.roles.group is None:
        return 1.0
    return min(1.0, model.training_facts().evidence.rows / model.baseline.rows)


class _Tally:
    """Of one column. Each count stands for all rows of its batch."""

    def __init__(self, column: Column, summary: ColumnSummary | None) -> None:
        self.column = column
        self.summary = summary
        self.has_value = False
        self.by_bin = np.zeros(len(summary.shares) + 2 if summary else 0)
        self.has_amounts = summary is not None and bool(summary.edges) and not column.is_date
        self.n_nonzero = 0  # of the probed rows; a zero is the same in any unit
        self.n_outside = 0
        self.n_large = 0

    def add(self, cells: Floats, probed: Floats) -> None:
        self.has_value = self.has_value or not (np.isnan(probed).all() and np.isnan(cells).all())
        if self.summary is None or len(probed) == 0:
            return
        counts = sums_by(self.summary.all_bins(probed), None, len(self.by_bin))
        self.by_bin += counts * len(cells) / len(probed)
        if self.has_amounts:
            amounts = probed[np.abs(probed) > 0]
            low, *_, high = self.summary.edges
            self.n_nonzero += len(amounts)
            self.n_outside += int(((amounts < low) | (amounts > high)).sum())
            self.n_large += int((np.abs(amounts) > _common_size(self.summary) / 10).sum())

    def fault(self, n_rows: float, alpha: float) -> str | None:
        """The rest of a sentence that starts with its name. The rows are worth `n_rows`."""
        summary = self.summary
        gaps = summary.gaps if summary else ASSUMED_GAPS
        if not self.has_value and gaps**n_rows <= alpha:
            return ", which the model uses, is blank in every row. Check the export."
        if summary is None:
            return None
        if change := self._change_of_units(summary, n_rows, alpha):
            low, *_, high = map(number_text, summary.edges)
            return (
                f" ran from about {low} to {high} in training, but its values are now {change}. "
                "Check its units."
            )
        if shift := self._shift(summary, n_rows, alpha):
            return f", which the model uses, is far from training: {shift}. Check the export."
        return None

    def _change_of_units(self, summary: ColumnSummary, n_rows: float, alpha: float) -> str | None:
        count = self.n_nonzero
        if count >= LEAST_ROWS and self.n_outside > count / 2:
            # A new value is as likely as each training value to be one of the two extremes.
            usual = Share(min(1.0, 2 / summary.rows), summary.rows)
            if Share(self.n_outside / count, min(count, n_rows)).chance_of_so_high(usual) < alpha:
                return "mostly outside that"
        if min(count, n_rows) >= LEAST_ROWS_FOR_SCALE and self.n_large <= HARDLY_ANY * count:
            return "far smaller"
        return None

    def _shift(self, summary: ColumnSummary, n_rows: float, alpha: float) -> str | None:
        """Of the part of its values that has grown most, or has come to hold nearly all."""
        before = np.append((1 - summary.gaps) * np.array(summary.shares), summary.gaps)
        now = self.by_bin[:-1] / self.by_bin.sum()  # new levels get a warning of their own
        before, now = (self._of_parts(shares) for shares in (before, now))
        is_stuck = (now >= 1 - HARDLY_ANY) & (1 - now < (1 - before) / 10)
        is_far = is_stuck | (now - before >= limits.BROKEN_SHARE)
        if not is_far.any():
            return None
        part = int(np.where(is_far, now - before, -np.inf).argmax())
        earlier = Share(min(1.0, before[part]), summary.rows)
        if Share(min(1.0, now[part]), n_rows).chance_of_so_high(earlier) >= alpha / len(now):
            return None
        return (
            f"{fine_percent(now[part])} of its cells are {self._part_names(summary)[part]}, "
            f"against {fine_percent(before[part])} then"
        )

    def _of_parts(self, shares: Floats) -> Floats:
        """From those of the bins and the gaps. Dates move on, so only their gaps count."""
        *by_bin, gaps = shares
        if self.column.is_date:
            return np.array([gaps])
        below = np.cumsum(by_bin)[:-1] if self.has_amounts else np.empty(0)
        return np.array([gaps, *by_bin, *below, *(sum(by_bin) - below)])

    def _part_names(self, summary: ColumnSummary) -> list[str]:
        if not self.has_amounts:
            return ["missing", *map(repr, self.column.levels)]
        edges = list(map(number_text, summary.edges[1:-1]))
        below = [f"below {edge}" for edge in edges]
        above = [f"{edge} or more" for edge in edges]
        between = [f"from {low} to under {high}" for low, high in pairwise(edges)]
        bins = [below[0], *between, above[-1]] if edges else ["filled in"]
        return ["missing", *bins, *below, *above]


def _common_size(summary: ColumnSummary) -> float:
    """A size that about a tenth of the training values reached, on either side of zero."""
    inner_edges = np.array(summary.edges[1:-1])
    share_below = np.cumsum(summary.shares)[:-1]
    share_beyond = np.where(inner_edges > 0, 1 - share_below, share_below)
    return float(np.abs(inner_edges)[share_beyond >= COMMON_SHARE].max(initial=0))
