"""`disjunct fit`."""

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Option

from disjunct.cli import options
from disjunct.io.read_options import ReadOptions
from disjunct.models.treatments import FITTABLE, treatment_named

if TYPE_CHECKING:
    from disjunct.models.model import Model


def _short(metavar: str, text: str, default: str | bool = False, *flags: str) -> Any:
    return Option(
        *flags,
        metavar=metavar or None,
        help=text,
        show_default=default,
        rich_help_panel="Scorecards and alerts",
    )


@options.reads_tables
def fit(
    data: options.Data,
    *,
    out: Annotated[Path, Option(metavar="MODEL.json", help="Where to save the model.")],
    target: options.Target = None,
    positive: options.Positive = None,
    treatment: Annotated[
        str | None,
        Option(metavar="NAME", help=f"One of: {', '.join(FITTABLE)}.", show_default="pruned"),
    ] = None,
    budget: options.Budget = None,
    max_rules: Annotated[int | None, _short("N", "The most rules.", "12, or 8 alerts")] = None,
    max_conditions: Annotated[
        int | None, _short("N", "The most conditions in a rule.", "3")
    ] = None,
    no_ramps: Annotated[
        bool, _short("", "Give every rule all of its points or none.", False, "--no-ramps")
    ] = False,
    min_precision: Annotated[str | None, _short("P", "Keep only alerts that reach it.")] = None,
    rules: Annotated[
        Path | None, _short("FILE", "Your own rules: one SQL condition a line.")
    ] = None,
    extend: Annotated[
        bool, _short("", "Add rules that catch what yours miss.", False, "--extend")
    ] = False,
    test: options.TestFile = None,
    group: options.Group = None,
    time: options.Time = None,
    cost_ratio: options.CostRatio = None,
    seed: options.Seed = 0,
    jobs: options.Jobs = -1,
    reading: ReadOptions,
) -> None:
    """Fit one treatment on all rows, audit its rules, and save the model.

    For a dozen rules that a person can read, give --treatment scorecard.
    """
    from disjunct._files import refuse_to_overwrite, require_writable
    from disjunct._threads import thread_count
    from disjunct.cli import inputs, terminal
    from disjunct.io.loading import NamedRoles
    from disjunct.models.contributions import column_contributions
    from disjunct.models.fit import FITS_PER_MODEL, fit_model, rule_learner
    from disjunct.models.rule_options import RuleOptions
    from disjunct.models.training import TrainingOptions
    from disjunct.sampling.forecast import search_forecast
    from disjunct.storage.model_file import write_model
    from disjunct.table.shares import as_share

    settings = RuleOptions(
        max_rules, max_conditions, False if no_ramps else None, min_precision, rules, extend
    )
    chosen = settings.checked(treatment_named(treatment or ("alerts" if rules else "pruned")))
    rule_learner(chosen)
    training = TrainingOptions(cost_ratio, as_share("budget", budget), jobs=thread_count(jobs))
    refuse_to_overwrite([out], [rules, *inputs.input_files(data, test)])
    require_writable(out)
    settings = replace(settings, rules=settings.lines() if rules else None)
    problem = inputs.read_problem(data, reading, NamedRoles(target, positive, group, time))[1]
    passes = FITS_PER_MODEL * chosen.search_passes
    terminal.tell(search_forecast(problem.table, passes, training.jobs))
    model, notes = fit_model(problem, settings.applied(chosen, problem), seed, training)
    terminal.tell([*notes, *column_contributions(problem)[1]])
    if test:
        model = model.tested_on(inputs.read_test_rows(test, reading, model))
    given = {
        name: value
        for name, value in vars(settings).items()
        if value or (value is False and name == "ramps")
    }
    write_model(replace(model, settings=model.settings | given), out)
    _print(model)
    terminal.note(f"Wrote {out}. Next: disjunct rules, predict or evaluate.")
    if treatment is None and not rules:
        terminal.note("For a dozen rules that usually predict better, give --treatment scorecard.")


def _print(model: "Model") -> None:
    from disjunct._text import percent
    from disjunct.cli import terminal
    from disjunct.models.export import export
    from disjunct.rules.records import trust_by_class
    from disjunct.rules.text import trust_sentence

    positive = model.target.positive
    if model.kind != "tree":
        terminal.say_lines(export(model, "text"))
    terminal.say(
        f"Fitted {model.treatment}, with "
        f"{trust_sentence(trust_by_class(model.records(), positive))}"
    )
    if model.kind != "alerts":
        terminal.say(f"It predicts {positive!r} above a probability of {model.threshold:.1%}.")
    if model.baseline and (held := model.baseline.promise):
        terminal.say(
            f"On held-out folds it flagged {held.flagged:.1%} of rows, with precision "
            f"{percent(held.precision, 0)}% "
            f"and recall {percent(held.recall, 0)}%"
            + (f"; AUC {percent(held.auc)}." if model.kind != "alerts" else ".")
        )
