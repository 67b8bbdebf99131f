"""`disjunct study`."""

import shlex
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

from disjunct._urls import is_url, shown
from disjunct.cli import options
from disjunct.errors import DisjunctError
from disjunct.io.read_options import ReadOptions
from disjunct.models.spec import FitSpec
from disjunct.models.treatments import (
    COMBINING,
    TREATMENTS,
    expand_groups,
    require_combining,
    without_unused_settings,
)

if TYPE_CHECKING:
    from disjunct.study.results import StudyResults

_TREATMENTS_HELP = f"paper, default, all, or some of: {', '.join(TREATMENTS)}; or LEARNER+SAMPLER."
_COMPARING = "What to compare, and how"


@options.reads_tables
def study(
    data: options.Data,
    *,
    target: options.Target = None,
    positive: options.Positive = None,
    out: Annotated[
        Path | None,
        Option(metavar="DIR", help="For the report and results.", show_default="<name>-study"),
    ] = None,
    learner: Annotated[
        str,
        Option(
            metavar="A,B",
            help=f"Also try these with and without rebalancing: {', '.join(COMBINING)}.",
            show_default=False,
        ),
    ] = "",
    budget: options.Budget = None,
    policy: options.PolicyFile = None,
    treatments: Annotated[
        str, Option(metavar="A,B", help=_TREATMENTS_HELP, rich_help_panel=_COMPARING)
    ] = "default",
    metric: Annotated[
        str,
        Option(
            metavar="NAME",
            help="Judge on auc, average_precision, or recall at the budget.",
            rich_help_panel=_COMPARING,
        ),
    ] = "auc",
    folds: Annotated[
        int, Option(metavar="N", help="Cross-validation folds.", rich_help_panel=_COMPARING)
    ] = 10,
    repeats: Annotated[
        int | None,
        Option(
            metavar="N",
            help="Times to repeat them.",
            show_default="5, or 1 above 5,000 rows",
            rich_help_panel=_COMPARING,
        ),
    ] = None,
    group: options.Group = None,
    time: options.Time = None,
    weight: options.Weight = None,
    amount: options.Amount = None,
    protected: options.Protected = None,
    flag_means: options.FlagMeans = None,
    negative: options.Negative = None,
    follow_up: options.FollowUp = None,
    horizon: options.Horizon = None,
    max_rules: options.MaxRules = None,
    max_conditions: options.MaxConditions = None,
    no_ramps: options.NoRamps = False,
    derive: options.Derive = False,
    cost_ratio: options.CostRatio = None,
    seed: options.Seed = 0,
    jobs: options.Jobs = -1,
    scheduler: options.Scheduler = None,
    raw: options.Raw = False,
    reading: ReadOptions,
) -> None:
    """Say whether to rebalance the classes, and which model to use, by cross-validation.

    Writes report.html, study.json and folds.csv. An interrupted study resumes when run again.
    """
    from disjunct._files import require_writable
    from disjunct._memory import STUDY
    from disjunct._threads import thread_count
    from disjunct.cli import inputs, problems, terminal
    from disjunct.cli.precompile import helped_to_compile
    from disjunct.cli.progress import progress_bar
    from disjunct.io.loading import NamedRoles
    from disjunct.models.registry import make_treatment, with_learners
    from disjunct.models.user_settings import make_spec
    from disjunct.storage.results_file import STUDY_FILES, as_document, write_study
    from disjunct.study.compare import compare_treatments
    from disjunct.study.plan import Design
    from disjunct.study.runner import Execution

    names = expand_groups(options.names_in(treatments))
    if not names:
        raise DisjunctError(f"--treatments names nothing. Give {_TREATMENTS_HELP}")
    learners = options.names_in(learner)
    for each in learners:
        require_combining(each)
    design = Design(folds, repeats, seed)
    spec = make_spec(
        seed=seed,
        budget=budget,
        cost_ratio=cost_ratio,
        max_rules=max_rules,
        max_conditions=max_conditions,
        ramps=False if no_ramps else None,
        policy=policy,
        derive=derive,
        flag_means=flag_means,
    )
    name = inputs.name_of(data)
    out = out or Path(f"{name}-study")
    inputs.protect_inputs([out, *(out / each for each in STUDY_FILES)], [policy], data)
    require_writable(out / "report.html")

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
    _, problem, _ = problems.read_problem(data, reading, named, spec, STUDY)
    chosen = with_learners(
        [make_treatment(each, spec, problem) for each in names],
        [make_treatment(each, spec, problem) for each in learners],
    )
    with progress_bar() as update, helped_to_compile(thread_count(jobs)):
        execution = Execution(thread_count(jobs), scheduler, out / ".folds", terminal.tell, update)
        found = compare_treatments(
            problem, chosen, design, spec, execution, name, options.as_flag, metric
        )

    # Two commands for the user to copy: this study again, and a fit of the model to use.
    target_flags = _flags(target=problem.target.name)
    for each in problem.target.positive_classes:
        target_flags += _flags(positive=each)
    if negative:
        for each in problem.target.others:
            target_flags += _flags(negative=each)
    role_flags = _flags(group=group, time=time, weight=weight, amount=amount)
    role_flags += _flags(follow_up=follow_up, horizon=horizon and f"{horizon:.15g}")
    for column in problem.roles.protected:
        role_flags += _flags(protected=column)
    shown_data = shown(data) if is_url(data) else data
    shared = [shown_data, *target_flags, *role_flags, *options.as_arguments(reading)]
    again = _flags(
        treatments=",".join(each.name for each in chosen if each.name in found.treatments),
        folds=found.settings.folds,
        repeats=found.settings.repeats,
        metric=None if metric == "auc" else metric,
    )
    found.settings.command = shlex.join(
        ["disjunct", "study", *shared, *_spec_flags(spec, policy), *again]
    )
    to_use = found.verdict.use or "scorecard"
    own_settings = _spec_flags(without_unused_settings(spec, to_use), policy)
    fit = _flags(treatment=to_use, out="model.json")
    found.verdict.command = shlex.join(["disjunct", "fit", *shared, *own_settings, *fit])

    write_study(as_document(found), out, raw)
    _print(found)
    terminal.note(f"Wrote {', '.join(str(out / each) for each in reversed(STUDY_FILES))}.")


def _spec_flags(spec: FitSpec, policy: Path | None) -> list[str]:
    flags = _flags(
        seed=spec.seed,
        cost_ratio=spec.cost_ratio,
        budget=spec.budget and f"{100 * spec.budget:.12g}%",
        max_rules=spec.max_rules,
        max_conditions=spec.max_conditions,
        policy=spec.policy and policy,
        flag_means=spec.flag_means,
    )
    if spec.ramps is False:
        flags.append("--no-ramps")
    if spec.derive:
        flags.append("--derive")
    return flags


def _flags(**values: object) -> list[str]:
    """A flag and its value for each that is given."""
    parts = []
    for name, value in values.items():
        if value:
            parts += [options.as_flag(name, None), str(value)]
    return parts


def _print(found: "StudyResults") -> None:
    from disjunct.cli import terminal
    from disjunct.export.text import trust_sentence
    from disjunct.report import study_tables
    from disjunct.study.answers import QUESTIONS

    settings, kinds = found.settings, ("safe", "borderline", "rare", "outlier")
    terminal.say(
        f"{found.data.name}: {settings.repeats} x {settings.folds} folds, seed {settings.seed}"
    )
    terminal.say()
    terminal.say("Verdict", "bold")
    for key, answer in found.verdict.answers.items():
        terminal.say(f"{QUESTIONS[key]} {answer}")
    if doubts := len(found.data.warnings + found.data.questions):
        terminal.say(
            f"Read the {'warning or question' if doubts == 1 else 'warnings and questions'} above "
            "before you rely on this."
        )
    for table in study_tables.every_table(found):
        terminal.show(table)
    source = f"held-out folds of {found.fairness_of}"
    terminal.show_fairness(found.fairness, found.fairness_gaps, source)
    terminal.say()
    shares = ", ".join(f"{getattr(found.data.profile, kind):.0%} {kind}" for kind in kinds)
    terminal.say(f"Positive rows, by their five nearest neighbours: {shares}.")
    for model in filter(None, [*found.models, found.model]):
        terminal.say(
            f"Fitted on all rows, {model.treatment} has {trust_sentence(model.trust_by_class)}"
        )
    terminal.say()
    terminal.say("Next:")
    terminal.say_command(found.verdict.command or "")
