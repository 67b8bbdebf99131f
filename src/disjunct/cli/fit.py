"""`disjunct fit`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

from disjunct.cli import options
from disjunct.cli.options import rule_option
from disjunct.errors import DisjunctError
from disjunct.io.read_options import ReadOptions
from disjunct.models.treatments import STREAMED, TREES, require_fittable

if TYPE_CHECKING:
    from disjunct.models.model import Model

_TREATMENT_HELP = f"The kind of model: scorecard, alerts, or one of the trees {', '.join(TREES)}."
_REFRESHING = "Refreshing a model"


@options.reads_tables
def fit(
    data: options.Data,
    *,
    target: options.Target = None,
    positive: options.Positive = None,
    out: Annotated[
        Path | None,
        Option(metavar="MODEL.json", help="Where to save the model.", show_default="only print it"),
    ] = None,
    treatment: Annotated[
        str | None, Option(metavar="NAME", help=_TREATMENT_HELP, show_default="scorecard")
    ] = None,
    budget: options.Budget = None,
    policy: options.PolicyFile = None,
    test: options.TestFile = None,
    max_rules: options.MaxRules = None,
    max_conditions: options.MaxConditions = None,
    no_ramps: options.NoRamps = False,
    derive: options.Derive = False,
    min_precision: Annotated[
        str | None, rule_option("P", "Keep only alerts that reach it.")
    ] = None,
    rules: Annotated[
        Path | None,
        rule_option("FILE", "Your own rules, one SQL condition a line. By default, as alerts."),
    ] = None,
    extend: Annotated[
        bool, rule_option("", "Add rules that catch what yours miss.", False, "--extend")
    ] = False,
    group: options.Group = None,
    time: options.Time = None,
    weight: options.Weight = None,
    amount: options.Amount = None,
    protected: options.Protected = None,
    flag_means: options.FlagMeans = None,
    negative: options.Negative = None,
    follow_up: options.FollowUp = None,
    horizon: options.Horizon = None,
    cost_ratio: options.CostRatio = None,
    earlier: Annotated[
        Path | None,
        Option(
            "--from",
            metavar="MODEL",
            help="Refresh this scorecard or alert list, and change as little as the rows ask.",
            rich_help_panel=_REFRESHING,
        ),
    ] = None,
    keep: Annotated[
        str | None,
        Option(
            metavar="points|rules",
            help="With --from: only recalibrate, or only fit new points to the same rules.",
            rich_help_panel=_REFRESHING,
        ),
    ] = None,
    seed: options.Seed = 0,
    jobs: options.Jobs = -1,
    reading: ReadOptions,
) -> None:
    """Learn a scorecard, alert rules or a tree, and say how far to trust each rule."""
    from disjunct._files import require_writable
    from disjunct._memory import TREE
    from disjunct._threads import thread_count
    from disjunct.cli import inputs, problems, terminal
    from disjunct.cli.new_rows import read_test_rows
    from disjunct.cli.refresh import Given, refreshed
    from disjunct.columns.review import with_column_uses
    from disjunct.io.loading import NamedRoles
    from disjunct.models.fit import fit_model
    from disjunct.models.user_settings import make_spec
    from disjunct.storage.model_file import write_model

    spec = make_spec(
        treatment or _usual_treatment(policy, rules),
        seed=seed,
        budget=budget,
        cost_ratio=cost_ratio,
        max_rules=max_rules,
        max_conditions=max_conditions,
        ramps=False if no_ramps else None,
        min_precision=min_precision,
        rules=rules,
        extend=extend,
        policy=policy,
        derive=derive,
        flag_means=flag_means,
    )
    n_jobs = thread_count(jobs)
    named = NamedRoles(
        target,
        tuple(positive or ()),
        group,
        time,
        weight=weight,
        protected=tuple(protected or ()),
        amount=amount,
        negative=tuple(negative or ()),
        follow_up=follow_up,
        horizon=horizon,
    )
    inputs.protect_inputs([out], [rules, policy, earlier], data, test)
    if out:
        require_writable(out)

    if earlier is not None:
        given = Given(treatment, spec, named, reading)
        model, problem = refreshed(earlier, data, keep, given, n_jobs)
    elif keep is not None:
        raise DisjunctError("There is no earlier model to keep anything of.", "Give {from} too.")
    elif spec.treatment in STREAMED:
        require_fittable(spec)  # before the table is read, which may take long
        with problems.open_problem(data, reading, named, spec) as (problem, all_rows):
            model = fit_model(problem, spec, n_jobs, terminal.tell, all_rows, with_column_uses)
    else:
        require_fittable(spec)
        _, problem, _ = problems.read_problem(data, reading, named, spec, TREE)
        model = fit_model(problem, spec, n_jobs, terminal.tell, last_step=with_column_uses)
    if test:
        from disjunct.monitor.tested import with_test_figures

        model = with_test_figures(model, read_test_rows(test, reading, model, problem.table))
    if out:
        write_model(model, out)

    _print(model)
    if out is None:
        terminal.note("To keep this model, give --out MODEL.json.")
    elif earlier is not None:
        terminal.note(
            f"Wrote {out}. To compare the two on later rows: disjunct evaluate --against."
        )
    else:
        terminal.note(f"Wrote {out}. Next: disjunct rules, report, predict or evaluate.")


def _print(model: "Model") -> None:
    from disjunct.cli import terminal
    from disjunct.export.text import change_lines, fit_summary, layout_of

    if rules_text := layout_of(model).after_fit():
        terminal.say_lines(rules_text)
    for sentence in fit_summary(model):
        terminal.say(sentence)
    for results in model.review.results() if model.review else []:
        terminal.show_fairness(results.fairness, results.gaps, results.source.words)
    if model.refresh:
        terminal.say_pairs(model.refresh.summary, change_lines(model.refresh))


def _usual_treatment(policy: Path | None, rules: Path | None) -> str:
    """A file of rules is usually a team's alerts, to be audited as they stand."""
    if rules is not None and policy is None:
        return "alerts"
    return "scorecard"
