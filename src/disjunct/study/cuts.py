"""A treatment's held-out rows of all folds together, and where to cut its model."""

from dataclasses import replace

from msgspec import structs

from disjunct.assess.cuts import REVIEW_BUDGETS, cut_offs
from disjunct.assess.records import Gain
from disjunct.assess.scored import Scored
from disjunct.metrics.cuts import Cuts
from disjunct.models.grades import with_totals
from disjunct.models.model import Model
from disjunct.study.outcome import FoldResult
from disjunct.study.plan import Plan
from disjunct.study.results import TreatmentResult

SLIDER_BUDGETS = (0.005, *(percent / 100 for percent in range(1, 51)))


def held_out(name: str, plan: Plan, folds: list[FoldResult]) -> Scored:
    outcomes = enumerate(fold.outcomes[name] for fold in folds)
    return Scored.pooled(
        [plan.scored(index, outcome.answers) for index, outcome in outcomes if outcome.is_decided]
    )


def add_cut_offs(result: TreatmentResult, scored: Scored, model: Model | None, plan: Plan) -> None:
    """They are those of the `model`, fitted on all rows, or else of the folds' own together."""
    if model is None:
        queue = scored.compared_with_threshold
        cuts = Cuts.of(queue, scored.weights)
    else:
        cuts = model.queue_cuts()
        scored = _speaking(scored, model, plan)
    slider_budgets = _with_own(SLIDER_BUDGETS, plan.spec.budget)
    gains: list[Gain] = cut_offs(scored, cuts, slider_budgets)
    table_budgets = _with_own(REVIEW_BUDGETS, plan.spec.budget)
    result.cuts = with_totals(gains, model) if model else gains
    result.gains = [gain for gain in result.cuts if gain.budget in table_budgets]
    result.cuts_source = scored.source
    result.cuts_rows = scored.n_rows
    result.is_fitted = model is not None


def _speaking(scored: Scored, model: Model, plan: Plan) -> Scored:
    """Where rates changed over time, only the latest rows speak for the model."""
    splitter = plan.splitter
    if model.recency is None or splitter.times is None:
        return scored
    latest = scored.take(splitter.times[scored.rows] >= model.recency.since)
    since = splitter.since_text(model.recency.since)
    return replace(latest, source=structs.replace(scored.source, since=since))


def _with_own(usual: tuple[float, ...], own: float | None) -> list[float]:
    return sorted({*usual, round(own, 12)} if own else usual)
