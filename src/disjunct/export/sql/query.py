"""The whole query: read the columns, apply the rules, and name the answers."""

from typing import NamedTuple

from disjunct.errors import DisjunctError
from disjunct.export.sql.columns import Columns
from disjunct.export.sql.dialects import Dialect
from disjunct.export.sql.rule_lists import first_match_steps, points_steps, shows_points
from disjunct.export.sql.steps import Steps, expected_amount
from disjunct.export.sql.trees import tree_steps
from disjunct.io.writers import unused_name
from disjunct.models.extras import extra_names
from disjunct.models.model import Model
from disjunct.rules.formulas import FirstMatch, LeafScores, SumOfPoints

ANSWERS = ("probability", "prediction", "rule")


class Target(NamedTuple):
    """Where the query is to run."""

    dialect: Dialect
    table: str | None
    kept: tuple[str, ...] | None  # the table's columns that it is to yield; None is all of them


def as_sql(model: Model, target: Target, n_reasons: int) -> str:
    dialect = target.dialect
    answer_names = [*ANSWERS, *extra_names(model, n_reasons, shows_points(model, n_reasons))]
    columns, steps = _steps(model, dialect, n_reasons)
    if model.amount:
        expected = expected_amount(model, steps.probability, columns)
        steps = steps._replace(extras=(*steps.extras, expected))
    layers = list(filter(None, [*columns.steps(), *steps.layers]))

    names = list(dict.fromkeys([*model.left_out, *model.input_names()]))
    clashes = {name.lower() for name in names} & set(answer_names)
    # These two engines rename the later of two equal names in a subquery; the others refuse them.
    renames = clashes == {ANSWERS[0]} and dialect.name in (None, "sqlite", "duckdb")
    kept = ["data.*"]
    if target.kept is not None:
        renames = False
        kept = [_kept(name, [*target.kept], answer_names, dialect) for name in target.kept]
    elif clashes and not renames:
        working = [item.rpartition(" AS ")[2] for layer in layers for item in layer]
        kept = [*(_kept(name, names, answer_names, dialect) for name in names), *working]

    # Reasons and expressions take more steps than SQLite can nest.
    names_steps = bool(n_reasons or columns.sources.derived)
    named_steps, source = _from_clause(_source(target, columns), layers, dialect, names_steps)
    answers = (steps.probability, steps.prediction, steps.rule, *steps.extras)
    probability, *others = (
        f"{value} AS {dialect.identifier(name) if dialect.name == 'tsql' else name}"
        for value, name in zip(answers, answer_names, strict=True)
    )
    query = _select([probability, *kept, *others], source)
    if renames:
        query = f"SELECT * FROM (\n{query}\n) AS data"
    if named_steps:
        query = f"WITH {', '.join(named_steps)}\n{query}"
    return f"{query}\n"


def _source(target: Target, columns: Columns) -> str:
    """Without the columns that are not wanted, which may be an earlier query's working columns."""
    dialect = target.dialect
    table = f"{dialect.table(target.table)} AS data" if target.table else "data"
    if target.kept is None:
        return table
    needed = [columns.schema[index].name for index in sorted(columns.sources.needed)]
    by_key = {name.lower(): name for name in [*target.kept, *needed]}
    if not by_key:
        return table
    wanted = [f"data.{dialect.column(name)}" for name in by_key.values()]
    return f"({_select(wanted, table)}) AS data"


def _from_clause(
    source: str, layers: list[list[str]], dialect: Dialect, names_steps: bool
) -> tuple[list[str], str]:
    """The steps for a WITH, and what to select from."""
    fence = f" {dialect.fence}" if dialect.fence else ""
    named_steps: list[str] = []
    for layer in layers:
        step = f"(\n{_select(['data.*', *layer], source)}{fence}\n)"
        if names_steps:
            name = f"dj_step_{len(named_steps) + 1}"
            named_steps.append(f"{name} AS {step}")
            step = name
        source = f"{step} AS data"
    return named_steps, source


def _steps(model: Model, dialect: Dialect, n_reasons: int) -> tuple[Columns, Steps]:
    sources = model.sources()
    match model.formula():
        case SumOfPoints() as formula:
            columns = Columns(sources, model.reading.missing, dialect, unseen_as_gaps=False)
            return columns, points_steps(model, formula, columns, n_reasons)
        case FirstMatch() as formula:
            columns = Columns(sources, model.reading.missing, dialect, unseen_as_gaps=False)
            return columns, first_match_steps(model, formula, columns, n_reasons)
        case LeafScores() as formula:
            if n_reasons:
                raise DisjunctError(
                    "A tree's one reason is its rule, whose number the SQL gives.",
                    "Leave out {reasons}, and take the rules' words from {format=csv}.",
                )
            columns = Columns(sources, model.reading.missing, dialect, unseen_as_gaps=True)
            return columns, tree_steps(model, formula, columns)


def _select(items: list[str], source: str) -> str:
    return "SELECT\n  " + ",\n  ".join(items) + f"\nFROM {source}"


def _kept(name: str, names: list[str], answer_names: list[str], dialect: Dialect) -> str:
    """An input column, renamed as `predict` renames it if an answer has its name."""
    own = f"data.{dialect.column(name)}"
    if name.lower() not in answer_names:
        return own
    return f"{own} AS {dialect.column(unused_name(f'input_{name}', set(names)))}"
