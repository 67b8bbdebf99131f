"""The one way to refresh a model, for the command and for Python."""

from collections.abc import Callable
from dataclasses import replace
from typing import cast, get_args

from disjunct.errors import DisjunctError, Note, unknown
from disjunct.models.alerts.model import AlertModel
from disjunct.models.changes import Keep, Refresh
from disjunct.models.fit import fit_with
from disjunct.models.known_tables import how_seen, known_tables
from disjunct.models.model import Model
from disjunct.models.registry import make_treatment
from disjunct.models.rule_list.learner import RuleListLearner
from disjunct.models.rule_list.model import RuleListModel
from disjunct.models.scorecard.model import ScorecardModel
from disjunct.models.scorecard.policy_checks import breach_notes
from disjunct.refresh.account import changes_between, summary_of
from disjunct.refresh.alerts import AlertRefresher
from disjunct.refresh.cards import CardRefresher, RevisedCard
from disjunct.refresh.promise import with_lasting_promise
from disjunct.table.problem import Problem
from disjunct.table.target import require_two_of_each

TAKEN_AS_NEW = Note(
    "The earlier model would not notice a part of its own training rows. These rows are taken to "
    "be new, and any that it was fitted on flatter the figures.",
    kind="format",
)


def ready_to_refresh(model: Model, keep: str | None) -> RuleListModel:
    """The model, set to read new rows whole."""
    if keep is not None and keep not in get_args(Keep):
        raise unknown("thing to keep", keep, get_args(Keep))
    if not isinstance(model, RuleListModel):
        raise DisjunctError(
            "Only a scorecard or an alert list can be refreshed, since a tree's rules cannot "
            "change one at a time.",
            "Fit it afresh, and compare the two with {against} in evaluate.",
        )
    return replace(model, reads_all=True)


def refresh_model(
    old: RuleListModel,
    problem: Problem,
    keep: str | None,
    source: str,
    jobs: int,
    tell: Callable[[list[Note]], None],
) -> Model:
    """`source` is the name of the earlier model's file."""
    require_two_of_each(problem.target, problem.table)
    own_keep = cast(Keep | None, keep)
    known = known_tables(old)
    is_new = not how_seen(known, problem.table)
    if is_new and not (old.baseline and old.baseline.marks):
        problem = replace(problem, notes=(*problem.notes, TAKEN_AS_NEW))
    tell(list(problem.notes))
    learner = _refresher(old, problem, own_keep, is_new)
    model = fit_with(learner, (), problem, jobs, tell, tries_others=False, known=known)
    assert isinstance(model, RuleListModel)
    tell(breach_notes(model, learner.constraints))
    changes = changes_between(old, model, problem.table)
    if isinstance(old, ScorecardModel) and any(change.conditions for change in changes):
        model, notes = with_lasting_promise(model, old, problem.table)
        tell(notes)
    unstable = model.scorer.unstable_columns if isinstance(model.scorer, RevisedCard) else ()
    names = tuple(model.schema[column].name for column in sorted(unstable))
    summary = summary_of(changes, len(old.rules))
    return replace(
        model,
        classes=old.classes,
        by_name=old.by_name,
        inputs=old.inputs,
        settings=old.settings,
        from_pandas=old.from_pandas,
        refresh=Refresh(source, own_keep, summary, changes, known, names),
    )


def _refresher(
    old: RuleListModel, problem: Problem, keep: Keep | None, is_new: bool
) -> RuleListLearner:
    assert old.spec is not None
    learner = make_treatment(old.spec.treatment, old.spec, problem).learner
    if isinstance(old, ScorecardModel):
        return CardRefresher(**vars(learner), old=old, keep=keep, is_new_period=is_new)
    assert isinstance(old, AlertModel)
    return AlertRefresher(**vars(learner), old=old, keep=keep)
