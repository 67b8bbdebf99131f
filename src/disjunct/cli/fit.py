"""`disjunct fit`."""

from pathlib import Path
from typing import Annotated

from typer import Option

from disjunct.cli import options
from disjunct.io.read_options import ReadOptions
from disjunct.models.treatments import TREES, treatment_named


@options.reads_tables
def fit(
    data: options.Data,
    *,
    out: Annotated[Path, Option(metavar="MODEL.json", help="Where to save the model.")],
    target: options.Target = None,
    positive: options.Positive = None,
    treatment: Annotated[
        str, Option(metavar="NAME", help=f"One of: {', '.join(TREES)}.")
    ] = "pruned",
    test: options.TestFile = None,
    group: options.Group = None,
    time: options.Time = None,
    cost_ratio: options.CostRatio = None,
    seed: options.Seed = 0,
    jobs: options.Jobs = -1,
    reading: ReadOptions,
) -> None:
    """Fit one treatment on all rows, audit its rules, and save the model."""
    from disjunct._files import refuse_to_overwrite, require_writable
    from disjunct._threads import thread_count
    from disjunct.cli import inputs, terminal
    from disjunct.io.loading import NamedRoles
    from disjunct.models.fit import FITS_PER_MODEL, fit_model, rule_learner
    from disjunct.models.training import TrainingOptions
    from disjunct.rules.records import trust_summary
    from disjunct.rules.text import trust_sentence
    from disjunct.sampling.forecast import search_forecast
    from disjunct.storage.model_file import write_model

    rule_learner(chosen := treatment_named(treatment))
    training = TrainingOptions(cost_ratio=cost_ratio, jobs=thread_count(jobs))
    refuse_to_overwrite([out], inputs.input_files(data, test))
    require_writable(out)
    problem = inputs.read_problem(data, reading, NamedRoles(target, positive, group, time))[1]
    passes = FITS_PER_MODEL * chosen.search_passes
    terminal.tell(search_forecast(problem.table, passes, training.jobs))
    model, notes = fit_model(problem, chosen, seed, training)
    terminal.tell(notes)
    if test:
        model = model.tested_on(inputs.read_test_rows(test, reading, model))
    write_model(model, out)
    terminal.say(f"Fitted {treatment}, with {trust_sentence(trust_summary(model.records()))}")
    terminal.say(
        f"It predicts {model.target.positive!r} above a probability of {model.threshold:.1%}."
    )
    terminal.note(f"Wrote {out}. Next: disjunct rules, predict or evaluate.")
