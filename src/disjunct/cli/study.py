"""`disjunct study`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

from disjunct.cli import options
from disjunct.errors import DisjunctError
from disjunct.io.options import ReadOptions
from disjunct.model.treatments import TREATMENTS, YARDSTICKS, expand_names

if TYPE_CHECKING:
    from disjunct._files import Json
    from disjunct.data.table import Table
    from disjunct.study.learners import Learner

_TREATMENTS_HELP = f"paper, default, all, or some of: {', '.join([*TREATMENTS, *YARDSTICKS])}."


@options.reads_tables
def study(
    data: options.Data,
    *,
    target: options.Target = None,
    positive: options.Positive = None,
    treatments: Annotated[str, Option(metavar="A,B", help=_TREATMENTS_HELP)] = "default",
    folds: Annotated[int, Option(metavar="N", help="Cross-validation folds.")] = 10,
    repeats: Annotated[
        int | None,
        Option(metavar="N", help="Times to repeat them.", show_default="5, or 1 if large"),
    ] = None,
    group: options.Group = None,
    time: options.Time = None,
    cost_ratio: options.CostRatio = None,
    seed: options.Seed = 0,
    jobs: options.Jobs = -1,
    scheduler: options.Scheduler = None,
    out: Annotated[
        Path | None,
        Option(metavar="DIR", help="For the report and results.", show_default="<name>-study"),
    ] = None,
    raw: options.Raw = False,
    reading: ReadOptions,
) -> None:
    """Compare ways to handle the rare class, and say which to use.

    Writes report.html, study.json and folds.csv. An interrupted study resumes when run again.
    """
    from disjunct._files import refuse_to_overwrite, require_writable
    from disjunct._threads import thread_count
    from disjunct.cli import inputs, terminal
    from disjunct.io.loading import NamedRoles
    from disjunct.model.training import TrainingOptions
    from disjunct.results.study import FILES
    from disjunct.study.conduct import Origin, conduct_study
    from disjunct.study.plan import Design
    from disjunct.study.runner import Execution

    names = expand_names(options.names_in(treatments))
    if not names:
        raise DisjunctError(f"--treatments names nothing. Give {_TREATMENTS_HELP}")
    design, training = Design(folds, repeats, seed), TrainingOptions(cost_ratio=cost_ratio)
    out = out or Path(f"{inputs.name_of(data)}-study")
    refuse_to_overwrite([out, *(out / name for name in FILES)], inputs.input_files(data))
    require_writable(out / "report.html")
    problem = inputs.read_problem(data, reading, NamedRoles(target, positive, group, time))[1]

    roles = {
        "--target": problem.target.name,
        "--positive": problem.target.positive,
        "--group": group,
        "--time": time,
    }
    given = [part for flag, value in roles.items() if value for part in (flag, value)]
    origin = Origin(inputs.name_of(data), (data, *given, *options.as_arguments(reading)))
    learners = [_learner(name, problem.table) for name in names]
    with terminal.progress_bar() as update:
        execution = Execution(
            thread_count(jobs), scheduler, out / ".folds", terminal.note, terminal.note, update
        )
        found = conduct_study(problem, learners, design, training, execution, origin)
    found.save(out, raw=raw)
    _print(found.to_dict())
    terminal.note(f"Wrote {', '.join(str(out / name) for name in reversed(FILES))}.")


def _learner(name: str, table: "Table") -> "Learner":
    from disjunct.study.learners import TreeLearner

    if name in TREATMENTS:
        return TreeLearner(TREATMENTS[name])
    from disjunct.estimators.outside import yardstick  # only these need scikit-learn

    return yardstick(name, table)


def _print(found: "Json") -> None:
    from disjunct.cli import terminal
    from disjunct.report.study_tables import decision_table, ranking_table
    from disjunct.rules.text import trust_sentence

    settings, profile = found["settings"], found["data"]["profile"]
    terminal.say(
        f"{found['data']['name']}: {settings['repeats']} x {settings['folds']} folds, "
        f"seed {settings['seed']}"
    )
    terminal.show(ranking_table(found))
    terminal.show(decision_table(found))
    terminal.say()
    shares = ", ".join(
        f"{profile[kind]:.0%} {kind}" for kind in ("safe", "borderline", "rare", "outlier")
    )
    terminal.say(f"Positive rows, by their five nearest neighbours: {shares}.")
    if model := found["model"]:
        terminal.say(
            f"Fitted on all rows, {model['treatment']} has {trust_sentence(model['trust'])}"
        )
    terminal.say()
    terminal.say("Verdict", "bold")
    terminal.say(found["verdict"]["text"])
    if found["verdict"]["command"]:
        terminal.say("Next:")
        terminal.say_command(found["verdict"]["command"])
